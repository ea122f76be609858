/* Starting the proxy program, and telling it everything that it will need. */
#include "base/version.h"
#include "runtime/network/managers.h"
#include "runtime/network/state.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <unistd.h>

extern char **environ;

/* No more than it needs: an empty entry in LD_LIBRARY_PATH would load the project's libraries. */
static char **proxy_environment(struct network *network)
{
	const struct network_options *options = &network->options;
	struct arena *arena = network->arena;
	string_list variables = {0};

	for (char **variable = environ; *variable; variable++)
		if (network_is_proxy_variable(*variable))
			VECTOR_PUSH(arena, variables, *variable);
	if (options->mode == NETWORK_REGISTRIES && !options->rules->registries.count &&
	    !options->rules->managed_domains_only) {
		network->search_path =
			managers_search_path(arena, options->filesystem, options->roots);
		VECTOR_PUSH(arena, variables, arena_printf(arena, "PATH=%s", network->search_path));
		managers_add_variables(arena, options->filesystem, options->roots, &variables);
	}
	VECTOR_PUSH(arena, variables, NULL);
	return (void *)variables.items;
}

static int spawn(struct network *network, int control)
{
	char *words[] = {arena_strdup(network->arena, network->options.program),
	                 arena_strdup(network->arena, "serve"), NULL};
	char **variables = proxy_environment(network);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, control, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
	/* In a chat it may outlive the caller, whose pipe must then see its end. */
	if (network->options.in_chat)
		posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
	/* A group of its own: Ctrl-C in a shell that lives on inside must not end the network. */
	sigemptyset(&none);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setsigmask(&attributes, &none);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
	error = posix_spawn(&network->proxy, words[0], &actions, &attributes, words, variables);
	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&actions);
	if (error)
		network->proxy = 0;
	return error;
}

static bool send_patterns(int control, enum wire_kind kind, const domain_rules *list)
{
	VECTOR_EACH(rule, *list)
		if (!wire_send(control, kind,
		               rule->origin.managed ? WIRE_MANAGED_LAYER
		               : rule->from_user    ? WIRE_USER_LAYER
		                                    : WIRE_OTHER_LAYER,
		               rule->pattern, -1))
			return false;
	return true;
}

static bool send_rules(int control, const struct network_options *options)
{
	const struct network_rules *rules = options->rules;

	return wire_send(control, WIRE_MODE, options->mode, NULL, -1) &&
	       wire_send(control, WIRE_CEILING, rules->ceiling, NULL, -1) &&
	       wire_send(control, WIRE_STRICT, rules->strict_allowlist, NULL, -1) &&
	       wire_send(control, WIRE_MANAGED_ONLY, rules->managed_domains_only, NULL, -1) &&
	       send_patterns(control, WIRE_DENIED, &rules->denied_domains) &&
	       send_patterns(control, WIRE_ALLOWED, &rules->allowed_domains) &&
	       send_patterns(control, WIRE_REGISTRY, &rules->registries);
}

static bool send_descriptors(const struct network *network)
{
	const struct network_options *options = &network->options;
	int control = network->control;

	VECTOR_EACH(listener, network->listeners)
		if (!wire_send(control, listener->kind, listener->port, NULL, listener->descriptor))
			return false;
	for (uint32_t i = 0; i < COUNT_OF(network->tables.files); i++)
		if (!wire_send(control, WIRE_PORT_TABLE, i, NULL, network->tables.files[i]))
			return false;
	return wire_send(control, WIRE_NAMESPACE,
	                 options->rules->allow_local_binding && !options->shared, NULL,
	                 network->namespace) &&
	       wire_send(control, WIRE_QUESTIONS, 0, NULL, options->question_fd) &&
	       wire_send(control, WIRE_ANSWERS, 0, NULL, options->answer_fd);
}

static bool send_managers(const struct network *network)
{
	for (uint32_t i = 0; i < MANAGER_COUNT; i++) {
		const char *program = managers_find(network->arena, network->options.filesystem,
		                                    network->options.roots, network->search_path,
		                                    managers_table[i].name);

		if (program && !wire_send(network->control, WIRE_MANAGER, i, program, -1))
			return false;
	}
	return true;
}

void network_spawn_proxy(struct network *network)
{
	int pair[2];

	if (network->proxy || network->spawn_error)
		return;
	if (!socket_pair(pair)) {
		network->spawn_error = errno;
		return;
	}
	network->unused_control = pair[0];
	network->spawn_error = spawn(network, pair[1]);
	close(pair[1]);
}

int network_start_proxy(struct network *network)
{
	network_spawn_proxy(network);
	if (network->spawn_error)
		return network->spawn_error;

	const int control = network->control = network->unused_control;

	network->unused_control = -1;
	if (wire_send(control, WIRE_VERSION, 0, CMDCHECK_VERSION, -1) &&
	    send_rules(control, &network->options) && send_descriptors(network) &&
	    send_managers(network) && wire_send(control, WIRE_END, 0, NULL, -1))
		return 0;
	descriptor_close(&network->control);
	return errno;
}
