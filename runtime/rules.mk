include runtime/network/rules.mk

PLATFORM := $(if $(filter Darwin,$(SYSTEM)),darwin,linux)
POLRUN_SOURCES := $(filter-out runtime/bundle%,$(wildcard runtime/*.c runtime/$(PLATFORM)/*.c))

PROGRAMS += $(BIN)/polrun
$(BIN)/polrun: $(call static,$(call objects,$(POLRUN_SOURCES)) $(DEFAULT_BUNDLE_OBJECT) \
		$(NETWORK_LIB) $(BUNDLE_LIB) $(BASE_LIB))
	@mkdir -p $(@D)
	$(call link_static,-o $@ $^)
