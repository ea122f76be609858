# make conformance [DATA=DIR] measures the parser and the prover on public commands.

DATA ?= ../shared/data

.PHONY: conformance
conformance: all
	@TEST_BUILD=$(BUILD) PYTHONPATH=. $(PYTHON) -B tests/conformance/measure.py $(DATA)
