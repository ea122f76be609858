#include "cmdcheck/cli/doctor_sandbox.h"

#include "analyzer/decision/child.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/session/bundle.h"
#include "policy/rules/layer_files.h"

#include <limits.h>

enum { PROBE_SECONDS = 10, PROBE_LIMIT = 1 << 16, ANY_ABI = INT_MAX };

/*
 * What sandbox.allowDegraded gives up. A row applies where one of polrun's capabilities is missing
 * and Landlock's ABI is in its range. tests/e2e/test_degraded.py tries each of them.
 */
static const struct {
	const char *missing;
	int from_abi, before_abi;
	const char *name, *text;
} losses[] = {
	{"userNamespaces", 1, ANY_ABI, "secrets",
         "A command that may write can read and change the secrets in the project and in /tmp, "
         "such as .env."},
	{"userNamespaces", 1, ANY_ABI, "protectedPaths",
         "It can change .git, other protected paths and denyWrite there. A git hook that it adds "
         "later runs outside the sandbox."},
	{"userNamespaces", 1, 3, "writes", "It can empty any file of yours, anywhere."},
	{"userNamespaces", 1, ANY_ABI, "metadata",
         "It can change the mode and the times of any file of yours, anywhere."},
	{"userNamespaces", 1, ANY_ABI, "secretNames",
         "It can list the names in hidden folders such as ~/.ssh."},
	{"freshProc", 0, ANY_ABI, "hiddenProcesses",
         "A command can see other processes and their arguments."},
	{"userNamespaces", 1, 6, "signals", "It can stop or kill your other processes."},
	{"userNamespaces", 1, ANY_ABI, "privateTemp",
         "Its TMPDIR is a folder in /tmp, which other commands can read."},
	{"userNamespaces", 1, ANY_ABI, "processLimit",
         "sandbox.limits.processes isn't held exactly."},
	{"userNamespaces", 4, ANY_ABI, "network",
         "Where it may reach a port, such as the proxy's, it can reach that port at any address."},
	{"userNamespaces", 1, 4, "proxy",
         "It has no network at all, so allowed domains, installs and granted ports fail."},
	{"userNamespaces", 1, ANY_ABI, "loopback",
         "It has no loopback of its own, so servers and tests that listen on a port fail."},
	{"userNamespaces", 1, 9, "ownSockets", "It can't make a unix socket."},
	{"userNamespaces", 1, ANY_ABI, "terminal", "It can't open a pseudo-terminal."},
	{"userNamespaces", 1, ANY_ABI, "caches", "Caches such as ~/.cache are cold, or read-only."},
	{"landlockAbi", 0, 1, "specialFiles", "A command can write to other programs' FIFOs."},
	{"userNamespaces", 1, ANY_ABI, "chat", "A background process ends with its command."},
	{"landlockAbi", 0, 1, "chat", "A background process ends with its command."},
};

static bool lacks(const json_t *capabilities, const char *name)
{
	const json_t *value = json_object_get(capabilities, name);

	return json_is_false(value) || (json_is_integer(value) && !json_integer_value(value));
}

static json_t *list_losses(const json_t *sandbox)
{
	const json_t *capabilities = json_object_get(sandbox, "capabilities");
	const json_int_t abi = json_integer_value(json_object_get(capabilities, "landlockAbi"));
	json_t *list = json_array();

	/* With neither of these, nothing runs whatever the policy says. */
	if (!settings_is_true(sandbox, "degraded") ||
	    (lacks(capabilities, "userNamespaces") && lacks(capabilities, "landlockAbi")))
		return list;
	for (size_t i = 0; i < COUNT_OF(losses); i++)
		if (lacks(capabilities, losses[i].missing) && abi >= losses[i].from_abi &&
		    abi < losses[i].before_abi)
			json_array_append_new(list, json_pack("{s:s, s:s}", "name", losses[i].name,
			                                      "message", losses[i].text));
	return list;
}

static const char *life_without_sandbox(const struct policy *policy)
{
	if (policy->commands.offline)
		return "Every command is denied, because the policy says `offline`.";
	if (policy->sandbox_enabled == SWITCH_ON)
		return "No command starts unasked, because the policy says `sandbox.enabled: true`.";
	if (policy->mode == MODE_FULL)
		return "In the mode `full`, commands start unasked and with no walls.";
	return "Proven commands, and those that your rules allow, start unasked and with no walls. "
	       "What isn't proven will ask.";
}

json_t *doctor_sandbox_examine(struct arena *arena, const struct checker *checker)
{
	struct child_request probe = {.seconds = PROBE_SECONDS, .limit = PROBE_LIMIT};
	struct buffer output = {.arena = arena};
	const char *polrun = child_tool_path(arena, checker, "polrun");

	VECTOR_PUSH(arena, probe.arguments, polrun);
	VECTOR_PUSH(arena, probe.arguments, "--probe");
	/* A stale bundle is no fault of the sandbox: the next command would refresh it too. */
	const char *problem = checker->policy && polrun && layer_file_exists(polrun)
	                              ? bundle_add_flags(arena, checker, &probe.arguments)
	                              : NULL;
	if (!problem)
		child_capture(probe, &output);
	json_t *sandbox = json_loads(buffer_text(&output), 0, NULL);
	if (!sandbox)
		sandbox = json_pack(
			"{s:b, s:s}", "usable", false, "reason",
			problem ? text_visible(arena, problem)
				: "polrun --probe gave no answer: is polrun beside cmdcheck?");
	json_object_set_new(sandbox, "inUse",
	                    json_boolean(checker->policy && checker_probe_sandbox(checker)));
	json_object_set_new(sandbox, "givesUp", list_losses(sandbox));
	if (checker->policy && !settings_is_true(sandbox, "usable"))
		json_object_set_new(sandbox, "consequence",
		                    json_string(life_without_sandbox(checker->policy)));
	return sandbox;
}

void doctor_add_row(struct buffer *out, const char *label, const char *text)
{
	if (text && *text)
		buffer_printf(out, "%-10s %s\n", label, text_visible(out->arena, text));
}

void doctor_sandbox_describe(struct buffer *out, const json_t *sandbox)
{
	const bool usable = settings_is_true(sandbox, "usable");
	const char *cause = settings_text(sandbox, "cause");
	const json_t *list = json_object_get(sandbox, "givesUp"), *loss;

	doctor_add_row(out, "sandbox",
	               arena_printf(out->arena, "%s%s",
	                            !usable ? "can't start here"
	                            : settings_is_true(sandbox, "degraded")
	                                    ? "works with weaker walls"
	                                    : "works",
	                            usable && !settings_is_true(sandbox, "inUse")
	                                    ? ", but the policy doesn't use it"
	                                    : ""));
	doctor_add_row(out, "  cause", cause ? cause : settings_text(sandbox, "reason"));
	doctor_add_row(out, "  you get", settings_text(sandbox, "consequence"));
	doctor_add_row(out, "  to mend", settings_text(sandbox, "fix"));
	if (json_array_size(list))
		doctor_add_row(
			out, usable ? "  for now" : "  or else",
			usable ? "sandbox.allowDegraded gives up this:"
			       : "sandbox.allowDegraded: true starts a weaker sandbox, and gives up this:");
	SETTINGS_EACH(loss, list)
		doctor_add_row(out, "",
		               arena_printf(out->arena, "- %s", settings_text(loss, "message")));
}

void doctor_sandbox_warn(struct buffer *out, struct checker_options options)
{
	struct buffer messages = {.arena = out->arena};

	/* So that hooks learn what the probe finds. */
	options.launches = true;
	const struct checker *checker = checker_open(out->arena, &options, &messages);
	if (!checker || checker->policy->sandbox_enabled == SWITCH_OFF ||
	    (checker_probe_sandbox(checker) && checker_walls(checker) == WALLS_FULL))
		return;
	doctor_sandbox_describe(out,
	                        json_hold(out->arena, doctor_sandbox_examine(out->arena, checker)));
}
