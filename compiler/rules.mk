# cmdcheck links POLICY_LIB statically, so it must not need libseccomp.
POLICY_LIB := $(call archive,policy,$(wildcard compiler/policy/*.c))
ARCHIVES := $(POLICY_LIB) $(ARCHIVES)

include compiler/backends.mk

PROGRAMS += $(BIN)/polc
$(BIN)/polc: $(call objects,$(wildcard compiler/cli/*.c)) $(BACKENDS_LIB) $(POLICY_LIB) \
		$(BUNDLE_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^ $(BACKENDS_LDLIBS) -lyaml -ljansson
