# NETWORK_LIB is polrun's part. The proxy is a program of its own because it resolves names,
# which only the system's shared C library does as the machine is set up to.

NETWORK_LIB := $(call archive,network,$(wildcard runtime/network/*.c))
PROXY_LIB := $(BUILD)/lib/proxy.a
PROXY := $(BUILD)/libexec/cmdcheck/polrun-proxy
PROXY_MAIN := runtime/network/proxy/main.c

$(PROXY_LIB): $(call objects,$(filter-out $(PROXY_MAIN),$(wildcard runtime/network/proxy/*.c)))

$(PROXY): $(call objects,$(PROXY_MAIN)) $(PROXY_LIB) $(NETWORK_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^ -pthread

PROGRAMS += $(PROXY)
ARCHIVES := $(PROXY_LIB) $(NETWORK_LIB) $(ARCHIVES)
