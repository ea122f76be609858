#include "policy/rules/moved_secrets.h"

#include "base/text.h"

const struct moved_secret moved_secrets[] = {
	{NULL, "run/secrets"},
	{NULL, "mnt/wslg/distro"}, /* WSL mounts the whole disk there again */
	{"XDG_RUNTIME_DIR", "containers/auth.json"},
	{"XDG_DATA_HOME", "keyrings"},
	{"GNUPGHOME", ""},
	{"PASSWORD_STORE_DIR", ""},
	{"NETRC", ""},
	{"KUBECONFIG", ""},
	{"AWS_SHARED_CREDENTIALS_FILE", ""},
	{"AWS_WEB_IDENTITY_TOKEN_FILE", ""},
	{"AZURE_CONFIG_DIR", ""},
	{"CLOUDSDK_CONFIG", ""},
	{"GOOGLE_APPLICATION_CREDENTIALS", ""},
	{"DOCKER_CONFIG", "config.json"},
	{"GH_CONFIG_DIR", "hosts.yml"},
	{"CARGO_HOME", "credentials.toml"},
	{"NPM_CONFIG_USERCONFIG", ""},
	{"CLAUDE_CONFIG_DIR", ".credentials.json"},
	{"CODEX_HOME", "auth.json"},
};

const size_t moved_secret_count = COUNT_OF(moved_secrets);

const char *const socket_variables[] = {
	"SSH_AUTH_SOCK", "DOCKER_HOST",         "CONTAINER_HOST",        "DBUS_SESSION_BUS_ADDRESS",
	"TMUX",          "VSCODE_IPC_HOOK_CLI", "VSCODE_GIT_IPC_HANDLE", "REMOTE_CONTAINERS_IPC",
	"NVIM",
};

const size_t socket_variable_count = COUNT_OF(socket_variables);

bool variable_moves_secret(const char *name)
{
	for (size_t i = 0; i < moved_secret_count; i++)
		if (moved_secrets[i].variable && text_equal(name, moved_secrets[i].variable))
			return true;
	return TEXT_IN(name, socket_variables);
}
