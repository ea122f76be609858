include $(wildcard analyzer/*/rules.mk)

ANALYZER_SOURCES := $(filter-out analyzer/cli/main.c $(ANALYZER_TOOL_SOURCES),$(wildcard analyzer/*/*.c))
ANALYZER_LIB := $(BUILD)/lib/analyzer.a
$(ANALYZER_LIB): $(call objects,$(ANALYZER_SOURCES) $(ANALYZER_GENERATED))
ARCHIVES := $(ANALYZER_LIB) $(ARCHIVES)

PROGRAMS += $(BIN)/cmdcheck
$(BIN)/cmdcheck: $(OBJ)/analyzer/cli/main.o $(ANALYZER_LIB) $(POLICY_LIB) $(GRAMMAR_LIB) $(BUNDLE_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_STATIC) -o $@ $^ -lyaml -ljansson

include analyzer/library.mk
