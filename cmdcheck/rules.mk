PROGRAM_LIB := $(call archive,program,$(filter-out cmdcheck/cli/main.c,$(call sources,cmdcheck)))
ARCHIVES := $(PROGRAM_LIB) $(ARCHIVES)

# What the program and the library share, in link order.
CHECKER_LIBS := $(ANALYZER_LIB) $(POLICY_LIB) $(GRAMMAR_LIB) $(RULES_LIB) $(BASE_LIB)

# Static, because it starts for each command of an agent, and loading libraries costs more than a check.
PROGRAMS += $(BIN)/cmdcheck
$(BIN)/cmdcheck: $(OBJ)/cmdcheck/cli/main.o $(PROGRAM_LIB) $(CHECKER_LIBS)
	@mkdir -p $(@D)
	$(LINK) $(LINK_STATIC) -o $@ $^ -lyaml -ljansson

# OpenCode's plugin is built in, as a list of bytes.
OPENCODE_PLUGIN := $(GEN)/cmdcheck/hosts/opencode_plugin.h
$(OPENCODE_PLUGIN): cmdcheck/hosts/opencode_plugin.js
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@
lint $(call objects,cmdcheck/hosts/opencode.c): $(OPENCODE_PLUGIN)

include cmdcheck/library/rules.mk
