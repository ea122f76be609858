# The program descriptions become constant tables, a JSON listing for tests, and a manual page.

DESCRIPTIONS := $(sort $(wildcard analyzer/programs/*.yaml))
DESCRIBE := $(BUILD)/tools/describe
CATALOGUE_TABLES := $(GEN)/analyzer/catalogue/builtin.c

$(DESCRIBE): $(call objects,$(wildcard analyzer/catalogue/generator/*.c analyzer/catalogue/loader*.c) \
		analyzer/catalogue/tables.c) $(POLICY_LIB) $(RULES_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lyaml -ljansson

# The folder is a prerequisite so that a removed description is noticed.
$(CATALOGUE_TABLES): $(DESCRIBE) $(DESCRIPTIONS) analyzer/programs
	@mkdir -p $(@D)
	@$(DESCRIBE) tables $(DESCRIPTIONS) >$@

# polc doesn't include the analyzer, so it gets the one list that it needs as data.
WRAPPER_NAMES := $(GEN)/compiler/cli/wrapper_names.h
$(WRAPPER_NAMES): $(DESCRIBE) $(DESCRIPTIONS) analyzer/programs
	@mkdir -p $(@D)
	@$(DESCRIBE) wrappers $(DESCRIPTIONS) >$@
lint $(call objects,compiler/cli/compare.c compiler/cli/export/rules.c): $(WRAPPER_NAMES)

.PHONY: docs/programs.md
docs/programs.md: $(DESCRIBE)
	@$(DESCRIBE) manual $(DESCRIPTIONS) >$@
