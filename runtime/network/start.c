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

static char **with_search_path(struct arena *arena, const char *search_path)
{
	VECTOR(char *) variables = {0};

	for (char **variable = environ; *variable; variable++)
		if (!text_starts_with(*variable, "PATH="))
			VECTOR_PUSH(arena, variables, *variable);
	VECTOR_PUSH(arena, variables, arena_printf(arena, "PATH=%s", search_path));
	VECTOR_PUSH(arena, variables, NULL);
	return variables.items;
}

static int spawn(struct network *network, int control, const char *search_path)
{
	char *words[] = {arena_strdup(network->arena, network->program),
	                 arena_strdup(network->arena, "serve"), NULL};
	char **variables = with_search_path(network->arena, search_path);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t none;
	int error;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, control, STDIN_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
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
		if (!wire_send(control, kind, rule->origin.managed, rule->pattern, -1))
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
	return wire_send(control, WIRE_NAMESPACE, options->rules->allow_local_binding, NULL,
	                 network->namespace) &&
	       wire_send(control, WIRE_QUESTIONS, 0, NULL, options->question_fd) &&
	       wire_send(control, WIRE_ANSWERS, 0, NULL, options->answer_fd);
}

static bool send_managers(const struct network *network, const char *search_path)
{
	for (uint32_t i = 0; i < MANAGER_COUNT; i++) {
		const char *program = managers_find(network->arena, network->options.filesystem,
		                                    network->options.roots, search_path,
		                                    package_managers[i].name);

		if (program && !wire_send(network->control, WIRE_MANAGER, i, program, -1))
			return false;
	}
	return true;
}

int network_start_proxy(struct network *network)
{
	const struct network_options *options = &network->options;
	bool asks_managers = options->mode == NETWORK_REGISTRIES &&
	                     !options->rules->registries.count &&
	                     !options->rules->managed_domains_only;
	const char *search_path =
		asks_managers
			? managers_search_path(network->arena, options->filesystem, options->roots)
			: "";
	int pair[2], error;

	if (!network->program)
		return ENOENT;
	if (!socket_pair(pair))
		return errno;
	network->control = pair[0];
	error = spawn(network, pair[1], search_path);
	close(pair[1]);
	if (!error &&
	    !(wire_send(pair[0], WIRE_VERSION, 0, CMDCHECK_VERSION, -1) &&
	      send_rules(pair[0], options) && send_descriptors(network) &&
	      send_managers(network, search_path) && wire_send(pair[0], WIRE_END, 0, NULL, -1)))
		error = errno;
	if (error)
		descriptor_close(&network->control);
	return error;
}
