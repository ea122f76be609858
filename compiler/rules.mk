# cmdcheck links POLICY_LIB statically, so it must not need libseccomp.
POLICY_LIB := $(BUILD)/lib/policy.a
$(POLICY_LIB): $(call objects,$(wildcard compiler/policy/*.c))
ARCHIVES := $(POLICY_LIB) $(ARCHIVES)

include compiler/backends.mk

all: $(POLICY_LIB)
