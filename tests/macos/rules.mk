# make macos [ZIG=PROGRAM] compiles and links polrun for macOS, and compiles everything else for it.

.PHONY: macos written-objects
macos: $(DEFAULT_BUNDLE)
	@MAKE='$(MAKE)' tests/macos/cross-build $(BUILD) $< $(ZIG)

# cmdcheck and polc can't be linked here: their libraries exist only for this system.
written-objects: $(call objects,$(SCANNERS) $(GRAMMARS) \
	$(wildcard base/*.c grammar/*.c analyzer/*/*.c analyzer/*/*/*.c compiler/*.c compiler/*/*.c))

# The macOS back end on Linux, with a stand-in that writes the profile down and confines nothing.
ifeq ($(SYSTEM),Linux)
test: $(BUILD)/tests/polrun-unconfined
$(BUILD)/tests/polrun-unconfined: $(call objects,tests/macos/seatbelt_stand_in.c \
		$(filter-out runtime/bundle% %/seatbelt.c,$(wildcard runtime/*.c runtime/darwin/*.c))) \
		$(DEFAULT_BUNDLE_OBJECT) $(NETWORK_LIB) $(BUNDLE_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^
endif
