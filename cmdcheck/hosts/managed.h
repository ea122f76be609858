/* The settings files in which an administrator can register a hook for every user. */
#pragma once

#include "cmdcheck/hosts/host.h"

#ifdef __APPLE__
#define BY_SYSTEM(on_linux, on_macos) "/Library/Application Support/" on_macos
#else
#define BY_SYSTEM(on_linux, on_macos) "/etc/" on_linux
#endif

/* Where each host looks for them. */
#define MANAGED_CLAUDE BY_SYSTEM("claude-code", "ClaudeCode")
#define MANAGED_CLAUDE_FILE MANAGED_CLAUDE "/managed-settings.json"
#define MANAGED_CLAUDE_PARTS MANAGED_CLAUDE "/managed-settings.d"
#define MANAGED_CODEX "/etc/codex"
#define MANAGED_COPILOT "/etc/github-copilot"
#define MANAGED_CURSOR BY_SYSTEM("cursor", "Cursor")
#define MANAGED_GEMINI BY_SYSTEM("gemini-cli", "GeminiCli")
#define MANAGED_GEMINI_FILE MANAGED_GEMINI "/settings.json"
#define MANAGED_OPENCODE BY_SYSTEM("opencode", "opencode")

/* Those that exist; for a host that takes a plugin, the plugins that they list. */
string_list host_managed_files(struct arena *arena, const struct host *host);
