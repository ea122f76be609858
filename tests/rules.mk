# make test [ONLY='word …'] runs the test files whose path holds one of the words.

UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/test_*.c))
# Small programs that end-to-end tests start.
TEST_TOOLS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
TEST_SUPPORT := $(BUILD)/lib/test-support.a
TEST_LIBS := -lcmocka -lyaml -ljansson $(if $(filter Linux,$(SYSTEM)),-lseccomp) -lpthread
SELECTED_UNIT_TESTS = $(if $(ONLY),$(foreach test,$(UNIT_TESTS),$(if $(strip \
	$(foreach word,$(ONLY),$(findstring $(word),$(test)))),$(test))),$(UNIT_TESTS))

$(TEST_SUPPORT): $(call objects,$(wildcard tests/support/*.c))
$(OBJ)/tests/%.o: WARNINGS := -Wall -Wextra -Wno-unused-parameter $(if $(STRICT),-Werror)

$(UNIT_TESTS) $(TEST_TOOLS): $(BUILD)/%: $(OBJ)/%.o $(TEST_SUPPORT) $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(if $(filter $@,$(UNIT_TESTS)),$(TEST_LIBS))

.PHONY: test lint format
test: all $(SELECTED_UNIT_TESTS) $(TEST_TOOLS)
	@$(PYTHON) tests/run.py --build $(BUILD) $(if $(SANITIZE),--sanitized) $(ONLY)

# make lint [FILES='…'] checks those files alone.
FILES ?= $(shell git ls-files --cached --others --exclude-standard)
C_FILES = $(filter %.c %.h,$(wildcard $(FILES)))
TIDY_FILES = $(filter-out runtime/darwin/seatbelt.c,$(filter %.c,$(C_FILES)))
SHELL_FILES = $(shell grep -lsE '^.!/(bin/|usr/bin/env )(ba)?sh' /dev/null $(filter-out %.c %.md %.py %.chat,$(FILES)))
PYTHON_FILES = $(filter %.py,$(wildcard $(FILES)))

NODE_FILES = $(filter %.js %.mjs,$(wildcard $(FILES)))
TYPESCRIPT := typescript@5.9.3 @types/node@22.20.8

lint: $(GENERATED_HEADERS) hosts-cache
	@$(if $(C_FILES),clang-format --dry-run --Werror $(C_FILES))
	@$(if $(SHELL_FILES),shellcheck $(SHELL_FILES))
	@$(if $(PYTHON_FILES),$(PYTHON) -m flake8 $(PYTHON_FILES))
	@$(if $(NODE_FILES),$(call fetch-workday,types,$(TYPESCRIPT)))
	@$(if $(NODE_FILES),'$(WORKDAY_TOOLS)/types/node_modules/.bin/tsc' --noEmit --allowJs --checkJs --strict \
		--skipLibCheck --target es2023 --module preserve --types node \
		--typeRoots '$(WORKDAY_TOOLS)/types/node_modules/@types' \
		cmdcheck/hosts/opencode_types.d.ts $(NODE_FILES))
	@$(if $(TIDY_FILES),printf '%s\n' $(TIDY_FILES) | \
		xargs -P 2 -I FILE clang-tidy --quiet FILE -- $(LANGUAGE) -Icmdcheck/library -fno-caret-diagnostics)

format:
	@$(if $(C_FILES),clang-format -i $(C_FILES))

include $(wildcard tests/*/rules.mk)
