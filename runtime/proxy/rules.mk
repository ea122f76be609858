# The proxy is a program of its own because it resolves names, which only the system's shared C
# library does as the machine is set up to.

PROXY_LIB := $(BUILD)/lib/proxy.a
PROXY := $(BUILD)/libexec/cmdcheck/polrun-proxy
PROXY_MAIN := runtime/proxy/main.c

$(PROXY_LIB): $(call objects,$(filter-out $(PROXY_MAIN),$(wildcard runtime/proxy/*.c)))

# A cross build names the file that a native build has made: it holds each architecture's filter.
ifeq ($(SYSTEM),Linux)
$(PROXY_LIB): $(OBJ)/proxy_filters.o
ifdef PROXY_FILTERS
$(GEN)/proxy_filters.c: $(PROXY_FILTERS)
	@mkdir -p $(@D)
	cp $< $@
else
$(GEN)/proxy_filters.c: runtime/proxy/filter.yaml $(BUILD)/tools/make-filter
	@mkdir -p $(@D)
	$(BUILD)/tools/make-filter $< proxy_filters > $@
endif
endif

$(PROXY): $(call objects,$(PROXY_MAIN)) $(PROXY_LIB) $(NETWORK_LIB) $(RULES_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^ -pthread

PROGRAMS += $(PROXY)
ARCHIVES := $(PROXY_LIB) $(NETWORK_LIB) $(ARCHIVES)
