# make workday [ONLY='word …'] plays the chats of tests/workday/chats natively and through the hook.
# It fetches the tools that Debian lacks once, about 150 MB. See docs/workday.md.
WORKDAY_WEB := vite@8.4.6 playwright-core@1.66.1
WORKDAY_HOOKS := husky@9.1.7 lint-staged@15.5.2
WORKDAY_PNPM := pnpm10@npm:pnpm@10.34.10 pnpm12@npm:@pnpm/exe.linux-$(if \
	$(filter aarch64,$(shell uname -m)),arm64,x64)@12.31.0
WORKDAY_TOOLS = $(HOSTS_CACHE)/workday

# $(call fetch-workday,FOLDER,PACKAGES). Without npm, the chats that need them are skipped.
fetch-workday = test "$$(cat '$(WORKDAY_TOOLS)/$(1).fetched' 2>/dev/null)" = '$(2)' || \
	! command -v npm >/dev/null || { umask 022 && \
	npm install --silent --ignore-scripts --no-audit --no-fund \
		--prefix '$(WORKDAY_TOOLS)/$(1)' $(2) && echo '$(2)' >'$(WORKDAY_TOOLS)/$(1).fetched'; }

.PHONY: workday fetch-workday
fetch-workday: hosts-cache
	@$(call fetch-workday,web,$(WORKDAY_WEB))
	@$(call fetch-workday,hooks,$(WORKDAY_HOOKS))
	@$(call fetch-workday,pnpm,$(WORKDAY_PNPM))

workday: all fetch-workday
	@$(PYTHON) -B -m tests.workday.main --build $(BUILD) --tools '$(WORKDAY_TOOLS)' \
		$(if $(V),--verbose) $(if $(CONTROL),--control) $(ONLY)
