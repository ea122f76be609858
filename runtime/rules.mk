PLATFORM := $(if $(filter Darwin,$(SYSTEM)),darwin,linux)
NETWORK_LIB := $(call archive,network,$(call sources,runtime/network))

# All of polrun but its platform. Of the grammars, it needs only the readers of git's files.
POLRUN_COMMON := $(call objects,$(wildcard runtime/*.c) $(call sources,runtime/plan runtime/supervise) \
	grammar/git_index.c grammar/git_obeyed.c $(GEN)/grammar/git_config.c) \
	$(DEFAULT_BUNDLE_OBJECT) $(NETWORK_LIB) $(RULES_LIB) $(BASE_LIB)

PROGRAMS += $(BIN)/polrun
$(BIN)/polrun: $(call objects,$(call sources,runtime/$(PLATFORM))) $(POLRUN_COMMON)
	@mkdir -p $(@D)
	$(LINK) $(LINK_STATIC) -o $@ $^

include runtime/proxy/rules.mk runtime/selftest/rules.mk
