# make test-vm [ONLY=amd64|arm64] [GUEST_TESTS='tests.e2e.NAME …'] boots Debian's kernel under qemu.
# It fetches the two systems once, into the folder that the hosts use.

.PHONY: test-vm
test-vm: all $(BUILD)/tests/tools/older_kernel hosts-cache
	+@MAKE='$(MAKE)' $(PYTHON) -B -m tests.vm.main $(BUILD) '$(HOSTS_CACHE)' $(ONLY) \
		--tests $(GUEST_TESTS)
