/* The variables that lead programs to our proxy, and away from the company's. */
#include "runtime/network/state.h"

#include <strings.h>

extern char **environ;

#define JVM_OPTIONS "JAVA_TOOL_OPTIONS"

/* These tools read the proxy's properties themselves, and so miss a net.properties. */
static const char *const jvm_tool_options[] = {"MAVEN_OPTS", "GRADLE_OPTS", "SBT_OPTS"};

/* All get an http:// URL without a password: httpx rejects a SOCKS one, and the JVM a password. */
static const char *const proxy_variables[] = {
	"http_proxy",
	"HTTP_PROXY",
	"https_proxy",
	"HTTPS_PROXY",
	"all_proxy",
	"ALL_PROXY",
	/* These outrank a company proxy that a tool's own settings file names. */
	"npm_config_proxy",
	"npm_config_https_proxy",
	"YARN_HTTP_PROXY",
	"YARN_HTTPS_PROXY",
	"PIP_PROXY",
	"CARGO_HTTP_PROXY",
};

bool network_is_proxy_variable(const char *variable)
{
	size_t length = strcspn(variable, "="), suffix = strlen("_proxy");

	return length > suffix && strncasecmp(variable + length - suffix, "_proxy", suffix) == 0;
}

static bool is_exception_list(const char *variable)
{
	return strncasecmp(variable, "no_proxy=", strlen("no_proxy=")) == 0;
}

/* Other variables end in _PROXY too (TRUST_PROXY=1); a proxy's address holds a colon or an @. */
static bool names_a_proxy(const char *variable)
{
	return network_is_proxy_variable(variable) && !is_exception_list(variable) &&
	       strpbrk(variable, ":@");
}

bool network_upstream_has_credentials(void)
{
	for (char **variable = environ; *variable; variable++)
		if (names_a_proxy(*variable) && strchr(*variable, '@'))
			return true;
	return false;
}

/* Removes a variable, and returns its value or NULL. */
static const char *take(string_list *environment, const char *name)
{
	size_t length = strlen(name), kept = 0;
	const char *value = NULL;

	VECTOR_EACH(variable, *environment) {
		if (text_starts_with(*variable, name) && (*variable)[length] == '=')
			value = *variable + length + 1;
		else
			environment->items[kept++] = *variable;
	}
	environment->count = kept;
	return value;
}

static void set(struct arena *arena, string_list *environment, const char *name, const char *value)
{
	take(environment, name);
	VECTOR_PUSH(arena, *environment, arena_printf(arena, "%s=%s", name, value));
}

/* The JVM reads no proxy variable. Its properties may hold the company proxy's password. */
static void edit_jvm_options(const struct network *network, const char *name, bool needed,
                             string_list *environment)
{
	const char *rest = take(environment, name);
	struct buffer options = {.arena = network->arena};

	while (rest && *(rest += strspn(rest, " \t\n"))) {
		const char *word = arena_strndup(network->arena, rest, strcspn(rest, " \t\n"));

		if (!text_starts_with(word, "-Dhttp.proxy") &&
		    !text_starts_with(word, "-Dhttps.proxy"))
			buffer_printf(&options, "%s%s", options.length ? " " : "", word);
		rest += strlen(word);
	}
	if (network->proxy_port && (needed || options.length))
		buffer_printf(&options,
		              "%s-Dhttp.proxyHost=127.0.0.1 -Dhttp.proxyPort=%u "
		              "-Dhttps.proxyHost=127.0.0.1 -Dhttps.proxyPort=%u",
		              options.length ? " " : "", network->proxy_port, network->proxy_port);
	if (options.length)
		set(network->arena, environment, name, buffer_text(&options));
}

/* ssh reads no proxy variable either. It expands % in the command, then gives it to a shell. */
static void edit_ssh_command(const struct network *network, string_list *environment)
{
	struct arena *arena = network->arena;
	const char *ssh = take(environment, "GIT_SSH_COMMAND");
	struct buffer option = {.arena = arena};

	buffer_add_text(&option, "ProxyCommand=");
	for (const char *next = text_shell_quoted(arena, network->options.program); *next; next++) {
		if (*next == '%')
			buffer_add_char(&option, '%');
		buffer_add_char(&option, *next);
	}
	buffer_add_text(&option, " connect %h %p");
	set(arena, environment, "GIT_SSH_COMMAND",
	    arena_printf(arena, "%s -o %s", ssh ? ssh : "ssh",
	                 text_shell_quoted(arena, buffer_text(&option))));
	set(arena, environment, "POLRUN_SSH_OPTION", buffer_text(&option));
}

void network_edit_environment(const struct network *network, bool jvms_find_proxy,
                              string_list *environment)
{
	struct arena *arena = network->arena;
	bool confined = network_is_confined(network->options.rules, network->options.mode);
	size_t kept = 0;

	if (!confined && !network->proxy_port)
		return;
	VECTOR_EACH(variable, *environment)
		if (!names_a_proxy(*variable))
			environment->items[kept++] = *variable;
	environment->count = kept;
	edit_jvm_options(network, JVM_OPTIONS, !jvms_find_proxy, environment);
	for (size_t i = 0; jvms_find_proxy && i < COUNT_OF(jvm_tool_options); i++)
		edit_jvm_options(network, jvm_tool_options[i], true, environment);
	if (!network->proxy_port)
		return;

	const char *url = arena_printf(arena, "http://127.0.0.1:%u", network->proxy_port);

	for (size_t i = 0; i < COUNT_OF(proxy_variables); i++)
		set(arena, environment, proxy_variables[i], url);
	set(arena, environment, "NODE_USE_ENV_PROXY", "1");
	if (!confined)
		return;
	/* Loopback is the sandbox's own. The proxy applies the caller's exceptions, outside. */
	set(arena, environment, "no_proxy", "localhost,127.0.0.1,::1");
	set(arena, environment, "NO_PROXY", "localhost,127.0.0.1,::1");
	take(environment, "npm_config_noproxy");
	edit_ssh_command(network, environment);
}
