# make conformance [DATA=DIR] measures the parser, the prover and the decisions on public commands.

DATA ?= ../shared/data

.PHONY: conformance
conformance: all
	@TEST_BUILD=$(BUILD) PYTHONPATH=. $(PYTHON) -B tests/conformance/measure.py $(DATA)
