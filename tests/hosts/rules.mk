# make test-hosts drives the real clients of the hosts below. It fetches them once, about
# 1.4 GB, to a folder that the ordinary user who runs the tests can read.
CLAUDE_VERSION := 2.1.358
CODEX_VERSION := 0.177.3
GEMINI_VERSION := 0.72.0
COPILOT_VERSION := 1.0.102
OPENCODE_VERSION := 1.19.5
HOSTS_CACHE ?= /var/tmp/cmdcheck-hosts.$(shell id -u)
HOSTS_FETCHED = $(HOSTS_CACHE)/claude-$(CLAUDE_VERSION)-codex-$(CODEX_VERSION)-gemini-$(GEMINI_VERSION)-copilot-$(COPILOT_VERSION)-opencode-$(OPENCODE_VERSION)

.PHONY: test-hosts fetch-hosts test-managers hosts-cache
hosts-cache:
	@mkdir -p -m 755 '$(HOSTS_CACHE)'
	@test -O '$(HOSTS_CACHE)' -a ! -L '$(HOSTS_CACHE)' || \
		{ echo "$(HOSTS_CACHE) is not yours: set HOSTS_CACHE"; exit 1; }

fetch-hosts: hosts-cache
	@test -e '$(HOSTS_FETCHED)' || { umask 022 && \
		npm install --silent --ignore-scripts --no-audit --no-fund --prefix '$(HOSTS_CACHE)' \
			@anthropic-ai/claude-code@$(CLAUDE_VERSION) \
			@openai/codex@$(CODEX_VERSION) @google/gemini-cli@$(GEMINI_VERSION) \
			@github/copilot@$(COPILOT_VERSION) opencode-ai@$(OPENCODE_VERSION) && \
		touch '$(HOSTS_FETCHED)'; }

test-hosts: all fetch-hosts
	@TEST_HOSTS='$(HOSTS_CACHE)' $(PYTHON) tests/run.py --build $(BUILD) --slow $(or $(ONLY),tests/hosts)

# make test-managers runs the tests of package installs with conda-forge's builds of the managers
# that aren't installed. Without micromamba, those tests say that they are skipped.
MANAGERS := pnpm=10 yarn=4 bun=1 uv

test-managers: all hosts-cache
	@test -d '$(HOSTS_CACHE)/managers' || ! command -v micromamba >/dev/null || { umask 022 && \
		micromamba create -q -y -p '$(HOSTS_CACHE)/managers' -c conda-forge $(MANAGERS); }
	@TEST_PROGRAMS='$(HOSTS_CACHE)/managers/bin' $(PYTHON) tests/run.py --build $(BUILD) test_installs
