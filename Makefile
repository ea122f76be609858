# One non-recursive build. Each folder's rules.mk names its own objects, programs and targets.
#   BUILD=DIR        where everything is put
#   SANITIZE=LIST    build with -fsanitize=LIST, linked dynamically
#   STRICT=1         warnings are errors

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
PYTHON ?= $(firstword $(wildcard /usr/bin/python3) python3)
SYSTEM ?= $(shell uname -s)

BIN := $(BUILD)/bin
GEN := $(BUILD)/gen
OBJ := $(BUILD)/obj

WARNINGS := -Wall -Wextra -Wconversion -Wsign-conversion -Wshadow -Wstrict-prototypes \
	-Wmissing-prototypes -Wold-style-definition -Wcast-qual -Wwrite-strings -Wformat=2 -Wvla \
	-Wundef $(if $(STRICT),-Werror)
LANGUAGE := -std=c11 -D_GNU_SOURCE -D_DARWIN_C_SOURCE -I. -I$(GEN)
HARDENING := -fPIC -fvisibility=hidden -fstack-protector-strong -ffunction-sections -fdata-sections

ifeq ($(SYSTEM),Linux)
LINK_DYNAMIC := -pie -Wl,-z,relro,-z,now,--gc-sections
# Loading shared libraries would cost more than the work of cmdcheck or polrun.
LINK_STATIC := -static-pie -Wl,-z,relro,-z,now,--gc-sections
else
# The macros of its <sys/wait.h> cast const away.
WARNINGS += -Wno-cast-qual
endif

ifdef SANITIZE
INSTRUMENT := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer \
	-DCMDCHECK_SANITIZED
LINK_STATIC := $(LINK_DYNAMIC)
else
INSTRUMENT := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
endif

COMPILE = $(CC) $(LANGUAGE) $(HARDENING) $(INSTRUMENT) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(INSTRUMENT) $(CFLAGS) $(LDFLAGS)

# $(call objects,FILES): the objects of C files, whether written or generated into $(GEN).
objects = $(patsubst %.c,$(OBJ)/%.o,$(patsubst $(GEN)/%,%,$(1)))

# The fragments add to these.
PROGRAMS :=
GENERATED_HEADERS :=
ARCHIVES :=

.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
.PHONY: all clean deps demo
all:

include $(wildcard $(addsuffix /rules.mk,base grammar compiler runtime analyzer tests docs packaging))

all: $(PROGRAMS)

$(OBJ)/%.o: %.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(OBJ)/%.o: $(GEN)/%.c | $(GENERATED_HEADERS)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/lib/%.a:
	@mkdir -p $(@D)
	@rm -f $@
	$(AR) qcs $@ $^

# Other goals wait for the packages, also under -j.
deps:
	@packaging/install-deps build
ifneq ($(filter deps,$(MAKECMDGOALS)),)
.NOTPARALLEL:
endif

demo: all
	@corpus/demo $(BIN)

clean:
	rm -rf $(BUILD)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
