# One non-recursive build. Each folder's rules.mk names its own objects, programs and targets.
#   BUILD=DIR        where everything is put
#   SANITIZE=LIST    build with -fsanitize=LIST, linked dynamically
#   STRICT=1         warnings are errors

BUILD ?= build
CFLAGS ?= -O2 -g
PKG_CONFIG ?= pkg-config
SYSTEM ?= $(shell uname -s)
# Apple's own Python is too old for the tests.
PYTHON ?= $(firstword $(if $(filter Linux,$(SYSTEM)),$(wildcard /usr/bin/python3)) python3)

# At once, since what is installed decides the rules. Not under -n.
ifneq ($(if $(findstring n,$(firstword -$(MAKEFLAGS))),,$(filter deps,$(MAKECMDGOALS))),)
$(if $(shell packaging/install-deps build >&2 || echo failed),$(error the packages were not installed))
endif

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
LINK_STATIC := -static-pie -Wl,-z,relro,-z,now,--gc-sections
else
# The macros of its <sys/wait.h> cast const away.
WARNINGS += -Wno-cast-qual
# Homebrew and MacPorts keep their libraries where the compiler doesn't look.
library-flags = $(foreach name,yaml-0.1 jansson cmocka,$(shell $(PKG_CONFIG) $(1) $(name) 2>/dev/null))
LANGUAGE += $(patsubst -I%,-isystem %,$(call library-flags,--cflags-only-I))
LIBRARY_FOLDERS := $(call library-flags,--libs-only-L)
endif

ifdef SANITIZE
INSTRUMENT := -fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer \
	-DCMDCHECK_SANITIZED
LINK_STATIC := $(LINK_DYNAMIC)
else
INSTRUMENT := -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2
endif

COMPILE = $(CC) $(LANGUAGE) $(HARDENING) $(INSTRUMENT) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(INSTRUMENT) $(CFLAGS) $(LDFLAGS) $(LIBRARY_FOLDERS)

# $(call objects,FILES): the objects of C files, whether written or generated into $(GEN).
objects = $(patsubst %.c,$(OBJ)/%.o,$(patsubst $(GEN)/%,%,$(1)))

# $(call sources,FOLDERS): their C files, with those of two levels of subfolders.
sources = $(wildcard $(foreach depth,/ /*/ /*/*/,$(addsuffix $(depth)*.c,$(1))))

# $(call archive,NAME,FILES): names the archive of those C files, and makes its rules.
archive = $(BUILD)/lib/$(1).a$(eval $(BUILD)/lib/$(1).a: $(call objects,$(2)))

# The fragments add to these.
PROGRAMS :=
GENERATED_HEADERS :=
ARCHIVES :=

.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:
.PHONY: all clean deps demo
all:

include $(addsuffix /rules.mk,base policy grammar compiler runtime analyzer cmdcheck tests packaging)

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

deps:
	@:

demo: all
	@corpus/demo $(BIN)

clean:
	rm -rf $(BUILD)

-include $(shell find $(OBJ) -name '*.d' 2>/dev/null)
