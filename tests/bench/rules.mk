# make bench [ONLY='word …'] runs the benchmarks whose path holds one of the words, one at a time.

.PHONY: bench
bench: all $(TEST_TOOLS)
	@$(PYTHON) tests/run.py --build $(BUILD) --bench $(ONLY)
