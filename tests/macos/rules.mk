# make macos [ZIG=PROGRAM] compiles and links polrun for macOS, and compiles everything else for it.

.PHONY: macos written-objects
macos: $(DEFAULT_BUNDLE) $(WRAPPER_NAMES)
	@MAKE='$(MAKE)' tests/macos/cross-build $(BUILD) $< $(ZIG)

# cmdcheck and polc can't be linked here: their libraries exist only for this system.
written-objects: $(call objects,$(SCANNERS) $(GRAMMARS) \
	$(call sources,base policy grammar analyzer compiler cmdcheck))

# The macOS back end on Linux, with a stand-in that writes the profile down and confines nothing.
ifeq ($(SYSTEM),Linux)
test: $(BUILD)/tests/polrun-unconfined
$(BUILD)/tests/polrun-unconfined: $(call objects,tests/macos/seatbelt_stand_in.c \
		$(filter-out %/seatbelt.c,$(call sources,runtime/darwin))) $(POLRUN_COMMON)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^
endif

# make macos-replay [ONLY='word …'] asks the macOS profile about the workday's file accesses.
.PHONY: macos-replay
macos-replay: all $(BUILD)/tests/polrun-unconfined fetch-workday
	@$(PYTHON) -B -m tests.macos.replay --build $(BUILD) --tools '$(WORKDAY_TOOLS)' \
		$(if $(V),--verbose) $(ONLY)
