# How cmdcheck and polrun are linked. They start once for each command of an agent, so on Linux they
# load no library, and hold musl where they can: glibc takes as long to start as a check to run.
#   $(call static,FILES)       those objects and archives, as compiled for these two programs
#   $(call link_static,WORDS)  the command that links one

# Only x86_64: before 1.2.4, musl's vfork() shares no memory elsewhere, and the keeper needs it to.
MUSL_TARGET := x86_64-linux-musl
MUSL_LIBRARIES := /usr/lib/$(MUSL_TARGET)
MUSL_ADDITIONS := $(wildcard base/musl/*.c)
MUSL_BUILD := $(BUILD)/musl
for_musl = $(patsubst $(BUILD)/%,$(MUSL_BUILD)/%,$(1))

# The system's folders come last, for the headers of the kernel, libyaml and jansson.
MUSL_HEADERS = -nostdinc -isystem /usr/include/$(MUSL_TARGET) -isystem $(COMPILER_HEADERS) \
	-idirafter /usr/include/$(MUSL_TARGET:musl=gnu) -idirafter /usr/include
link_musl = $(LINK) $(LINK_STATIC) -Xlinker --wrap=memcpy -T base/musl/layout.ld -nostdlib \
	$(addprefix $(MUSL_LIBRARIES)/,rcrt1.o crti.o) $(1) \
	$(MUSL_LIBRARIES)/libc.a -lgcc $(MUSL_LIBRARIES)/crtn.o

# A trial decides: another system's libraries may need more of glibc than fortified.c has.
MUSL_TRIAL = $(call link_musl,$(MUSL_HEADERS) -D_GNU_SOURCE -o "$$made" $(MUSL_ADDITIONS) \
	-Xlinker --defsym=main=abort -Xlinker --no-gc-sections \
	-Xlinker --whole-archive -lyaml -ljansson -Xlinker --no-whole-archive)
ifeq ($(SYSTEM)$(SANITIZE)$(COVERAGE),Linux)
COMPILER_HEADERS := $(shell $(CC) -print-file-name=include 2>/dev/null)
ifeq ($(origin MUSL),undefined)
MUSL := $(shell made=$$(mktemp) && $(MUSL_TRIAL) 2>/dev/null && echo 1; rm -f "$$made")
endif
else
override MUSL :=
endif

ifdef MUSL
static = $(call for_musl,$(1) $(call objects,$(MUSL_ADDITIONS)))
link_static = $(link_musl)
else
static = $(1)
link_static = $(LINK) $(LINK_STATIC) $(1)
endif

$(MUSL_BUILD)/obj/%.o: private INSTRUMENT = $(MUSL_HEADERS)
# Or the compiler may turn the loops of memcpy() into a call of memcpy().
$(MUSL_BUILD)/obj/base/musl/%.o: HARDENING += -fno-builtin
