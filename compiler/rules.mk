include compiler/backends.mk

PROGRAMS += $(BIN)/polc
$(BIN)/polc: $(call objects,$(call sources,compiler/cli)) $(BACKENDS_LIB) $(POLICY_LIB) \
		$(RULES_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^ $(BACKENDS_LDLIBS) -lyaml -ljansson
