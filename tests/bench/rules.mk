# make bench [ONLY='word …'] [DATA=FOLDER] runs the benchmarks whose path holds one of the words, one
# at a time. The batch is measured on FOLDER/agents.jsonl.

.PHONY: bench
bench: all $(TEST_TOOLS)
	@TEST_DATA='$(abspath $(DATA))' $(PYTHON) tests/run.py --build $(BUILD) --bench $(ONLY)
