# The bundle's reader needs libc alone: polrun and cmdcheck link it too.
BUNDLE_LIB := $(BUILD)/lib/bundle.a
$(BUNDLE_LIB): $(call objects,$(wildcard runtime/bundle*.c))

ARCHIVES := $(BUNDLE_LIB) $(ARCHIVES)
