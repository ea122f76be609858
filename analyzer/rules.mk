include $(wildcard analyzer/*/rules.mk)

ANALYZER_SOURCES := $(filter-out analyzer/cli/main.c $(ANALYZER_TOOL_SOURCES),$(wildcard analyzer/*/*.c))
ANALYZER_LIB := $(call archive,analyzer,$(ANALYZER_SOURCES) $(ANALYZER_GENERATED))
ARCHIVES := $(ANALYZER_LIB) $(ARCHIVES)

PROGRAMS += $(BIN)/cmdcheck
$(BIN)/cmdcheck: $(call static,$(OBJ)/analyzer/cli/main.o $(ANALYZER_LIB) $(POLICY_LIB) \
		$(GRAMMAR_LIB) $(BUNDLE_LIB) $(BASE_LIB))
	@mkdir -p $(@D)
	$(call link_static,-o $@ $^ -lyaml -ljansson)

include analyzer/library.mk
