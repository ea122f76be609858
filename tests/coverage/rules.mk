# make coverage [ONLY='word …'] runs those tests on an instrumented build, and reports the share of
# branches taken. $(BUILD)/coverage.txt gets each file's figure and its lines with a missed branch.

COVERED := grammar analyzer policy compiler cmdcheck

ifdef COVERAGE
$(foreach part,$(COVERED),$(OBJ)/$(part)/%.o): INSTRUMENT := --coverage
endif

.PHONY: coverage
coverage:
	@mkdir -p $(BUILD)
	@PYTHONPATH=. $(PYTHON) -B tests/coverage/branches.py --make '$(MAKE)' --only '$(ONLY)' \
		--details $(BUILD)/coverage.txt $(COVERED)
