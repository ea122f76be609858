# make fuzz [SECONDS=…] [ONLY='word …'] builds each tests/fuzz/fuzz_NAME.c with libFuzzer and the
# sanitizers, and runs it from the files in tests/fuzz/inputs/NAME.

SECONDS := 60
FUZZ_CC ?= clang
FUZZ_NAMES := $(patsubst tests/fuzz/fuzz_%.c,%,$(wildcard tests/fuzz/fuzz_*.c))
FUZZ_SELECTED = $(if $(ONLY),$(foreach name,$(FUZZ_NAMES),$(if $(strip \
	$(foreach word,$(ONLY),$(findstring $(word),$(name)))),$(name))),$(FUZZ_NAMES))

$(FUZZ_NAMES:%=$(BUILD)/tests/fuzz/fuzz_%): $(BUILD)/%: $(OBJ)/%.o $(ARCHIVES)
	@mkdir -p $(@D)
	$(LINK) -fsanitize=fuzzer -o $@ $^ $(filter-out -lcmocka,$(TEST_LIBS))

# Only objects get the coverage hooks, so that the build's own generators still link.
.PHONY: fuzz
fuzz:
	$(if $(FUZZ_SELECTED),,$(error no fuzz target matches '$(ONLY)'))
	@$(MAKE) --no-print-directory BUILD=$(BUILD)/fuzz CC=$(FUZZ_CC) SANITIZE=address,undefined \
		CFLAGS='-O1 -g' CPPFLAGS=-fsanitize=fuzzer-no-link \
		$(FUZZ_SELECTED:%=$(BUILD)/fuzz/tests/fuzz/fuzz_%)
	@tests/fuzz/run $(BUILD)/fuzz $(SECONDS) $(FUZZ_SELECTED)
