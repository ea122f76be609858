#include "policy/rules/places.h"

#include "policy/rules/secret_names.h"

static const struct path_pattern protected[] = {
	/* git, and what it runs */
	{ANCHOR_ANYWHERE, ".git"},
	{ANCHOR_ANYWHERE, ".gitconfig"},
	{ANCHOR_ANYWHERE, ".husky"},
	{ANCHOR_CONFIG, "git"},
	/* this product */
	{ANCHOR_ANYWHERE, ".cmdcheck"},
	{ANCHOR_CONFIG, "cmdcheck"},
	{ANCHOR_STATE, "cmdcheck"},
	{ANCHOR_HOME, ".config/cmdcheck"},
	{ANCHOR_HOME, ".local/state/cmdcheck"},
	{ANCHOR_ROOT, "etc/cmdcheck"},
	{ANCHOR_ROOT, "Library/Application Support/cmdcheck"},
	/* agents and editors */
	{ANCHOR_ANYWHERE, ".claude"},
	{ANCHOR_ANYWHERE, ".claude.json"},
	{ANCHOR_ANYWHERE, ".codex"},
	{ANCHOR_ANYWHERE, ".agents"},
	{ANCHOR_ANYWHERE, ".gemini"},
	{ANCHOR_ANYWHERE, ".cursor"},
	{ANCHOR_ANYWHERE, ".copilot"},
	{ANCHOR_ANYWHERE, ".github/hooks"},
	{ANCHOR_ANYWHERE, ".opencode"},
	{ANCHOR_ANYWHERE, "opencode.json"},
	{ANCHOR_ANYWHERE, "opencode.jsonc"},
	{ANCHOR_ANYWHERE, ".windsurf"},
	{ANCHOR_ANYWHERE, ".mcp.json"},
	{ANCHOR_ANYWHERE, ".vscode"},
	{ANCHOR_ANYWHERE, ".idea"},
	{ANCHOR_ANYWHERE, ".zed"},
	{ANCHOR_ANYWHERE, ".devcontainer"},
	{ANCHOR_CONFIG, "opencode"},
	/* start-up files of shells and sessions */
	{ANCHOR_ANYWHERE, ".bashrc"},
	{ANCHOR_ANYWHERE, ".bash_profile"},
	{ANCHOR_ANYWHERE, ".bash_login"},
	{ANCHOR_ANYWHERE, ".bash_logout"},
	{ANCHOR_ANYWHERE, ".bash_aliases"},
	{ANCHOR_ANYWHERE, ".profile"},
	{ANCHOR_ANYWHERE, ".zshrc"},
	{ANCHOR_ANYWHERE, ".zshenv"},
	{ANCHOR_ANYWHERE, ".zprofile"},
	{ANCHOR_ANYWHERE, ".zlogin"},
	{ANCHOR_ANYWHERE, ".zlogout"},
	{ANCHOR_ANYWHERE, ".envrc"},
	{ANCHOR_ANYWHERE, ".ripgreprc"},
	{ANCHOR_CONFIG, "fish"},
	{ANCHOR_CONFIG, "autostart"},
	{ANCHOR_CONFIG, "systemd"},
	{ANCHOR_CONFIG, "environment.d"},
	{ANCHOR_HOME, "Library/LaunchAgents"},
};

static const struct path_pattern secret[] = {
	/* keys and keychains */
	{ANCHOR_HOME, ".ssh"},
	{ANCHOR_HOME, ".gnupg"},
	{ANCHOR_HOME, ".password-store"},
	{ANCHOR_HOME, ".pki"},
	{ANCHOR_HOME, ".local/share/keyrings"},
	{ANCHOR_HOME, ".local/share/kwalletd"},
	{ANCHOR_HOME, "Library/Keychains"},
	{ANCHOR_CONFIG, "op"},
	{ANCHOR_CONFIG, "sops"},
	/* clouds, databases and forges */
	{ANCHOR_HOME, ".aws"},
	{ANCHOR_HOME, ".azure"},
	{ANCHOR_HOME, ".kube"},
	{ANCHOR_HOME, ".oci"},
	{ANCHOR_HOME, ".vault-token"},
	{ANCHOR_HOME, ".terraform.d/credentials.tfrc.json"},
	{ANCHOR_HOME, ".terraformrc"},
	{ANCHOR_HOME, ".pgpass"},
	{ANCHOR_HOME, ".my.cnf"},
	{ANCHOR_HOME, ".netrc"},
	{ANCHOR_HOME, ".git-credentials"},
	{ANCHOR_CONFIG, "gcloud"},
	{ANCHOR_CONFIG, "doctl"},
	{ANCHOR_CONFIG, "rclone"},
	{ANCHOR_CONFIG, "gh/hosts.yml"},
	{ANCHOR_CONFIG, "glab-cli"},
	{ANCHOR_CONFIG, "hub"},
	{ANCHOR_CONFIG, "git/credentials"},
	/* package registries */
	{ANCHOR_HOME, ".npmrc"},
	{ANCHOR_HOME, ".yarnrc.yml"},
	{ANCHOR_HOME, ".pypirc"},
	{ANCHOR_HOME, ".cargo/credentials"},
	{ANCHOR_HOME, ".cargo/credentials.toml"},
	{ANCHOR_HOME, ".gem/credentials"},
	{ANCHOR_HOME, ".m2/settings.xml"},
	{ANCHOR_HOME, ".gradle/gradle.properties"},
	{ANCHOR_HOME, ".docker/config.json"},
	{ANCHOR_HOME, ".cache/huggingface/token"},
	{ANCHOR_CONFIG, "containers/auth.json"},
	/* the environment of commands that wait to start */
	{ANCHOR_STATE, TICKET_STORE},
	/* the commands that run in every chat */
	{ANCHOR_STATE, SANDBOX_STORE},
	/* earlier contents of files */
	{ANCHOR_STATE, UNDO_STORE},
	/* what tools have cached for other workspaces */
	{ANCHOR_STATE, CACHE_STORE},
	/* agents' logins */
	{ANCHOR_HOME, ".claude/.credentials.json"},
	{ANCHOR_HOME, ".claude.json"},
	{ANCHOR_HOME, ".codex/auth.json"},
	{ANCHOR_HOME, ".gemini/oauth_creds.json"},
	{ANCHOR_HOME, ".copilot/config.json"},
	{ANCHOR_HOME, ".local/share/opencode/auth.json"},
	{ANCHOR_CONFIG, "github-copilot"},
	{ANCHOR_CONFIG, "cursor/auth.json"},
	/* browser profiles */
	{ANCHOR_HOME, ".mozilla"},
	{ANCHOR_HOME, "snap/firefox"},
	{ANCHOR_HOME, "snap/chromium"},
	{ANCHOR_HOME, "Library/Cookies"},
	{ANCHOR_HOME, "Library/Safari"},
	{ANCHOR_HOME, "Library/Application Support/Google/Chrome"},
	{ANCHOR_HOME, "Library/Application Support/Firefox"},
	{ANCHOR_HOME, "Library/Application Support/BraveSoftware"},
	{ANCHOR_HOME, "Library/Application Support/Microsoft Edge"},
	{ANCHOR_CONFIG, "google-chrome"},
	{ANCHOR_CONFIG, "chromium"},
	{ANCHOR_CONFIG, "BraveSoftware"},
	{ANCHOR_CONFIG, "microsoft-edge"},
	{ANCHOR_CONFIG, "mozilla"},
/* These must stay last: see secret_test_of(). */
#define X(name, test) {ANCHOR_ANYWHERE, name},
	SECRET_NAMES(X)
#undef X
};

static const struct path_pattern not_secret[] = {
	{ANCHOR_ANYWHERE, ".env.example"},    {ANCHOR_ANYWHERE, ".env.sample"},
	{ANCHOR_ANYWHERE, ".env.template"},   {ANCHOR_ANYWHERE, ".env.dist"},
	{ANCHOR_ANYWHERE, ".env.*.example"},  {ANCHOR_ANYWHERE, "debug.keystore"},
	{ANCHOR_ANYWHERE, "*truststore.jks"}, {ANCHOR_ANYWHERE, "*truststore.p12"},
};

static const struct path_pattern software[] = {
	{ANCHOR_ROOT, "usr"},
	{ANCHOR_ROOT, "opt"},
	{ANCHOR_ROOT, "bin"},
	{ANCHOR_ROOT, "sbin"},
	{ANCHOR_ROOT, "lib"},
	{ANCHOR_ROOT, "lib32"},
	{ANCHOR_ROOT, "lib64"},
	{ANCHOR_ROOT, "nix/store"},
	{ANCHOR_ROOT, "System/Library"},
	{ANCHOR_ROOT, "Library/Developer"},
	{ANCHOR_ROOT, "etc/os-release"},
	{ANCHOR_ROOT, "etc/lsb-release"},
	{ANCHOR_ROOT, "etc/debian_version"},
	{ANCHOR_ROOT, "etc/issue"},
	{ANCHOR_ROOT, "etc/hostname"},
	{ANCHOR_ROOT, "etc/localtime"},
	{ANCHOR_ROOT, "etc/timezone"},
	{ANCHOR_ROOT, "etc/shells"},
	{ANCHOR_ROOT, "etc/services"},
	{ANCHOR_ROOT, "etc/protocols"},
	{ANCHOR_ROOT, "etc/mime.types"},
	{ANCHOR_ROOT, "etc/alternatives"},
	{ANCHOR_ROOT, "proc/cpuinfo"},
	{ANCHOR_ROOT, "proc/meminfo"},
	{ANCHOR_ROOT, "proc/version"},
	{ANCHOR_ROOT, "proc/loadavg"},
	{ANCHOR_ROOT, "proc/uptime"},
	{ANCHOR_ROOT, "proc/filesystems"},
};

static const struct path_pattern toolchain[] = {
	{ANCHOR_HOME, "bin"},
	{ANCHOR_HOME, ".local/bin"},
	{ANCHOR_HOME, ".local/lib"},
	{ANCHOR_HOME, ".local/share/mise"},
	{ANCHOR_HOME, ".local/share/uv"},
	{ANCHOR_HOME, ".local/share/pnpm"},
	{ANCHOR_HOME, ".local/share/pipx"},
	{ANCHOR_HOME, ".local/share/fnm"},
	{ANCHOR_HOME, ".nvm"},
	{ANCHOR_HOME, ".volta"},
	{ANCHOR_HOME, ".bun"},
	{ANCHOR_HOME, ".deno"},
	{ANCHOR_HOME, ".pyenv"},
	{ANCHOR_HOME, ".rbenv"},
	{ANCHOR_HOME, ".asdf"},
	{ANCHOR_HOME, ".sdkman"},
	{ANCHOR_HOME, ".rustup"},
	{ANCHOR_HOME, ".cargo/bin"},
	{ANCHOR_HOME, ".ghcup"},
	{ANCHOR_HOME, ".opam"},
	{ANCHOR_HOME, "go/bin"},
	{ANCHOR_HOME, "miniconda3"},
	{ANCHOR_HOME, "miniforge3"},
	{ANCHOR_HOME, ".gitconfig"},
	{ANCHOR_CONFIG, "git"},
};

const struct place_list places_protected = {protected, COUNT_OF(protected)};
const struct place_list places_secret = {secret, COUNT_OF(secret)};
const struct place_list places_secret_exceptions = {not_secret, COUNT_OF(not_secret)};
const struct place_list places_software = {software, COUNT_OF(software)};
const struct place_list places_toolchain = {toolchain, COUNT_OF(toolchain)};

/* Plain searches, not patterns: every hook and launch asks this of each variable. */
bool variable_is_credential(const char *name)
{
	/* A $ stands for the end of the name. */
	static const char signs[][sizeof "CONNECTION_STRING$"] = {
		"TOKEN$",     "TOKEN_",     "SECRET",        "PASSWORD",   "PASSWD",
		"PASSPHRASE", "CREDENTIAL", "APIKEY",        "_KEY$",      "_KEY_",
		"_PASS$",     "_PWD$",      "_PAT$",         "_AUTH$",     "_AUTH_",
		"_DSN$",      "_COOKIE$",   "DATABASE_URL$", "REDIS_URL$", "CONNECTION_STRING$",
		"WEBHOOK",
	};
	char capitals[256];
	const size_t length = strlen(name);

	if (length + sizeof "$" > sizeof capitals)
		return true;
	for (size_t i = 0; i < length; i++)
		capitals[i] =
			(char)(name[i] >= 'a' && name[i] <= 'z' ? name[i] - 'a' + 'A' : name[i]);
	memcpy(capitals + length, "$", sizeof "$");
	for (const char *rest = capitals; *rest; rest++)
		for (size_t i = 0; i < COUNT_OF(signs); i++)
			if (memcmp(rest, signs[i], 2) == 0 && text_starts_with(rest, signs[i]))
				return true;
	return text_starts_with(capitals, "MONGO") &&
	       (text_ends_with(capitals, "_URI$") || text_ends_with(capitals, "_URL$"));
}
