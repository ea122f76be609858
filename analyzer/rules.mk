include $(wildcard analyzer/*/rules.mk)

ANALYZER_SOURCES := $(filter-out analyzer/cli/main.c $(ANALYZER_TOOL_SOURCES),$(wildcard analyzer/*/*.c))
ANALYZER_LIB := $(call archive,analyzer,$(ANALYZER_SOURCES) $(ANALYZER_GENERATED))
ARCHIVES := $(ANALYZER_LIB) $(ARCHIVES)

ORDER := $(if $(MUSL),$(GEN)/order.ld)
$(GEN)/order.ld: analyzer/cli/hot-functions.txt
	@mkdir -p $(@D)
	awk 'BEGIN { print "SECTIONS { .text.hot : {" } END { print "} } INSERT BEFORE .text;" } \
		!/^#/ { for (i = 1; i <= NF; i++) print "*(.text." $$i " .text." $$i ".*)" }' $< >$@

PROGRAMS += $(BIN)/cmdcheck
$(BIN)/cmdcheck: $(call static,$(OBJ)/analyzer/cli/main.o $(ANALYZER_LIB) $(POLICY_LIB) \
		$(GRAMMAR_LIB) $(BUNDLE_LIB) $(BASE_LIB)) $(ORDER)
	@mkdir -p $(@D)
	$(call link_static,-o $@ $(filter-out $(ORDER),$^) $(ORDER:%=-T %) -lyaml -ljansson)

include analyzer/library.mk
