# polrun --self-test starts this program, so that polrun itself stays small.

SELF_TEST := $(BUILD)/libexec/cmdcheck/polrun-self-test

PROGRAMS += $(SELF_TEST)
$(SELF_TEST): $(call objects,$(wildcard runtime/selftest/*.c)) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^
