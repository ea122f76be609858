#include "runtime/supervise/report.h"

#include "base/file.h"
#include "base/json_text.h"
#include "runtime/plan/home.h"

#include <inttypes.h>
#include <unistd.h>

enum { REPORT_VERSION = 1, HINT_NAMES = 4 };

static const struct {
	const char *key, *words;
} walls[WALL_COUNT] = {
	[WALL_WRITES] = {"writes", "writes outside"},
	[WALL_METADATA] = {"metadata", "modes and times outside"},
	[WALL_PROTECTED] = {"protectedPaths", "protected paths"},
	[WALL_SECRETS] = {"secrets", "secrets in writable places"},
	[WALL_PRIVATE_TEMP] = {"privateTemp", "private temp folders"},
	[WALL_NETWORK] = {"network", "the network rules"},
	[WALL_LOOPBACK] = {"loopback", "a loopback of its own"},
	[WALL_HOST_SOCKETS] = {"hostSockets", "the host's sockets"},
	[WALL_HIDDEN_PROCESSES] = {"hiddenProcesses", "hiding other processes"},
	[WALL_SIGNALS] = {"signals", "signals to other processes"},
	[WALL_SPECIAL_FILES] = {"specialFiles", "the host's FIFOs"},
	[WALL_PROCESS_LIMIT] = {"processLimit", "limits.processes"},
	[WALL_SYSCALLS] = {"syscalls", "the syscall rules"},
};

static const char *const outcomes[] = {
	[OUTCOME_FAILED] = "failed",
	[OUTCOME_EXITED] = "exited",
	[OUTCOME_SIGNALLED] = "signalled",
	[OUTCOME_TIMEOUT] = "timeout",
};

void report_line(struct arena *arena, const char *text)
{
	const char *line = arena_printf(arena, "polrun: %s\n", text_visible(arena, text));

	file_write_all(STDERR_FILENO, line, strlen(line));
}

void report_moved_names(const struct launch *launch, const struct run *run)
{
	for (size_t i = 0; i < run->moved.count && i < HINT_NAMES; i++)
		report_line(launch->arena, watch_describe(launch->arena, &run->moved.items[i]));
	if (run->moved.count > HINT_NAMES)
		report_line(launch->arena,
		            arena_printf(launch->arena, "and %zu more protected names",
		                         run->moved.count - HINT_NAMES));
}

const char *report_ended_others(const struct launch *launch, const struct run *run)
{
	const char *why = run->why_ended;

	if (!why && run->sandbox.no_chat)
		why = arena_printf(launch->arena,
		                   "this machine can't keep a sandbox for a chat (%s)",
		                   run->sandbox.no_chat);
	if (!why)
		why = "nothing outlives its command here (sandbox.lifetime)";
	return arena_printf(launch->arena, "a background process was ended: %s", why);
}

const char *report_problem(const struct launch *launch, const struct run *run)
{
	const struct sandbox *sandbox = &run->sandbox;
	struct buffer out = {.arena = launch->arena};
	const char *separator = ", so these can't be held: ";

	if (!run->problem || run->problem != sandbox->cause)
		return run->problem;
	buffer_add_text(&out, sandbox->cause);
	for (unsigned wall = 0; wall < WALL_COUNT; wall++) {
		if (sandbox->missing & WALL_BIT(wall)) {
			buffer_printf(&out, "%s%s", separator, walls[wall].words);
			separator = ", ";
		}
	}
	buffer_printf(&out,
	              ". To mend it, %s; or accept weaker walls with sandbox.allowDegraded: true",
	              sandbox->fix);
	return buffer_text(&out);
}

static step_list masks_of(const struct plan *plan)
{
	const string_list closed = plan_closed_names(plan);
	step_list masks = {0};

	VECTOR_EACH(step, plan->steps)
		if (step->setting)
			VECTOR_PUSH(plan->arena, masks, *step);
	VECTOR_EACH(path, closed)
		VECTOR_PUSH(
			plan->arena, masks,
			(struct step){.path = *path, .setting = "sandbox.filesystem.allowRead"});
	return masks;
}

/* Whether a word of the command, or of its script, is the place's path. */
static bool is_named(const struct launch *launch, const char *path)
{
	static const char separators[] = " \t\n'\"=<>|&;()";

	VECTOR_EACH(text, launch->options.command)
		for (const char *at = *text; *(at += strspn(at, separators));
		     at += strcspn(at, separators)) {
			const char *word =
				arena_strndup(launch->arena, at, strcspn(at, separators));
			const bool in_home = text_starts_with(word, "~/");
			if (path_is_within(path_clean(launch->arena,
			                              in_home ? launch->roots.home : launch->folder,
			                              word + (in_home ? 2 : 0)),
			                   path) &&
			    !path_is_within(launch->folder, path))
				return true;
		}
	return false;
}

/* polrun doesn't see the command's errors, so its only evidence of a mask is the command's words.
 */
static void add_masked_names(const struct launch *launch, struct buffer *out)
{
	const step_list masks = masks_of(&launch->plan);
	size_t count = 0;

	VECTOR_EACH(step, masks)
		if (count < HINT_NAMES && is_named(launch, step->path))
			buffer_printf(out, "%sthe sandbox masked %s (%s)", count++ ? "; " : "",
			              roots_short_path(launch->arena, &launch->roots, step->path),
			              step->setting);
}

void report_hint(const struct launch *launch, const struct run *run)
{
	struct buffer out = {.arena = launch->arena};
	const char *refused = run->network ? network_hint(launch->arena, run->network) : NULL;

	if (run->outcome == OUTCOME_TIMEOUT) {
		buffer_printf(&out,
		              "timed out after %" PRIu64 " s (--timeout, sandbox.limits.timeout)",
		              options_timeout(&launch->options, &launch->bundle));
	} else if (run->outcome == OUTCOME_EXITED) {
		add_masked_names(launch, &out);
	}
	if (refused)
		buffer_printf(&out, "%s%s", out.length ? "; " : "", refused);
	if (out.length)
		report_line(launch->arena, buffer_text(&out));
}

/* Adds a comma if one is due, then the key if there is one, then `json`. */
static void add_raw(struct buffer *out, const char *key, const char *json)
{
	if (out->length && !strchr("[{", out->bytes[out->length - 1]))
		buffer_add_text(out, ", ");
	if (key)
		buffer_printf(out, "\"%s\": ", key);
	buffer_add_text(out, json);
}

static void add_text(struct buffer *out, const char *key, const char *text)
{
	add_raw(out, key, "");
	buffer_add_json(out, text);
}

static void add_number(struct buffer *out, const char *key, int64_t number)
{
	add_raw(out, key, arena_printf(out->arena, "%" PRId64, number));
}

static void add_flag(struct buffer *out, const char *key, bool flag)
{
	add_raw(out, key, flag ? "true" : "false");
}

static void add_texts(struct buffer *out, const char *key, const string_list *texts)
{
	add_raw(out, key, "[");
	VECTOR_EACH(text, *texts)
		add_text(out, NULL, *text);
	buffer_add_char(out, ']');
}

static void add_walls(struct buffer *out, const struct launch *launch, const struct run *run)
{
	const struct sandbox *sandbox = &run->sandbox;
	const struct sandbox_rules *rules = &launch->bundle.rules;
	unsigned absent = run->problem && run->problem != sandbox->cause
	                          ? ~0u
	                          : sandbox->missing | sandbox->absent;

	if (rules->filesystem.disabled)
		absent |= WALL_BIT(WALL_WRITES) | WALL_BIT(WALL_METADATA) |
		          WALL_BIT(WALL_PROTECTED) | WALL_BIT(WALL_SECRETS) |
		          WALL_BIT(WALL_SPECIAL_FILES);
	if (!network_is_confined(&rules->network, rules->network.mode))
		absent |= WALL_BIT(WALL_NETWORK) | WALL_BIT(WALL_LOOPBACK);
	/* No limit binds root, and without namespaces it counts all of the user's processes. */
	if (launch->caps_processes && (getuid() == 0 || (absent & WALL_BIT(WALL_METADATA))))
		absent |= WALL_BIT(WALL_PROCESS_LIMIT);
	if (launch->options.no_sockets)
		absent |= WALL_BIT(WALL_LOOPBACK);
	add_text(out, "policyHash", launch->bundle.policy_hash);
	add_flag(out, "degraded", sandbox->missing);
	add_raw(out, "enforced", "{");
	for (unsigned wall = 0; wall < WALL_COUNT; wall++)
		add_flag(out, walls[wall].key, !(absent & WALL_BIT(wall)));
	buffer_add_char(out, '}');
	add_raw(out, "capabilities", "{");
	VECTOR_EACH(capability, sandbox->capabilities)
		add_raw(out, capability->name, capability->value);
	buffer_add_char(out, '}');
}

static void add_refusals(struct buffer *out, const struct run *run)
{
	add_raw(out, "refusals", "[");
	VECTOR_EACH(moved, run->moved) {
		add_raw(out, NULL, "{");
		add_text(out, "kind", "protected");
		add_text(out, "path", moved->path);
		add_text(out, "movedTo", moved->new_path);
		add_text(out, "message", watch_describe(out->arena, moved));
		buffer_add_char(out, '}');
	}
	for (size_t i = 0; run->network && i < run->network->refusals.count; i++) {
		const struct network_refusal *refusal = &run->network->refusals.items[i];
		add_raw(out, NULL, "{");
		add_text(out, "kind", "network");
		add_text(out, "host", refusal->endpoint.host);
		add_number(out, "port", refusal->endpoint.port);
		add_text(out, "reason", refusal->reason);
		add_text(out, "setting", refusal->setting);
		add_text(out, "message", refusal->message);
		add_number(out, "count", refusal->count);
		buffer_add_char(out, '}');
	}
	for (size_t i = 0; run->network && i < run->network->refused_ports.count; i++) {
		add_raw(out, NULL, "{");
		add_text(out, "kind", "port");
		add_number(out, "port", run->network->refused_ports.items[i]);
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
	add_number(out, "unlistedRefusals", run->network ? run->network->unlisted_refusals : 0);
	add_raw(out, "published", "[");
	for (size_t i = 0; run->network && i < run->network->published.count; i++)
		add_number(out, NULL, run->network->published.items[i]);
	buffer_add_char(out, ']');
}

static void add_plan(struct buffer *out, const struct plan *plan)
{
	add_raw(out, "masked", "[");
	const step_list masks = masks_of(plan);
	VECTOR_EACH(step, masks) {
		add_raw(out, NULL, "{");
		add_text(out, "path", step->path);
		add_text(out, "setting", step->setting);
		buffer_add_char(out, '}');
	}
	buffer_add_char(out, ']');
	add_raw(out, "walk", "{");
	add_flag(out, "complete", !plan->walk_stopped_early);
	add_number(out, "names", (int64_t)plan->walked);
	buffer_add_char(out, '}');
	add_texts(out, "warnings", &plan->warnings);
}

const char *report_json(const struct launch *launch, const struct run *run)
{
	struct buffer out = {.arena = launch->arena};

	add_raw(&out, NULL, "{");
	add_number(&out, "version", REPORT_VERSION);
	add_text(&out, "outcome", outcomes[run->outcome]);
	add_number(&out, "exit", run->exit_status);
	if (run->signal)
		add_number(&out, "signal", run->signal);
	if (run->problem)
		add_text(&out, "reason", report_problem(launch, run));
	if (run->others)
		add_text(&out, "background", run->others == OTHERS_ENDED ? "ended" : "running");
	if (run->others == OTHERS_ENDED)
		add_text(&out, "backgroundMessage", report_ended_others(launch, run));
	add_number(&out, "durationMs", run->duration_ms);
	add_text(&out, "workspace", launch->roots.workspace);
	add_text(&out, "network", network_mode_text(launch->bundle.rules.network.mode));
	add_walls(&out, launch, run);
	add_plan(&out, &launch->plan);
	add_refusals(&out, run);
	buffer_add_text(&out, "}\n");
	return buffer_text(&out);
}

const char *report_probe_json(const struct launch *launch, const struct run *run)
{
	struct buffer out = {.arena = launch->arena};

	add_raw(&out, NULL, "{");
	add_number(&out, "version", REPORT_VERSION);
	add_flag(&out, "usable", !run->problem);
	add_text(&out, "reason", run->problem ? report_problem(launch, run) : run->sandbox.cause);
	add_text(&out, "cause",
	         run->problem && run->problem != run->sandbox.cause ? NULL : run->sandbox.cause);
	add_text(&out, "fix", run->sandbox.fix);
	add_walls(&out, launch, run);
	add_texts(&out, "limits", &run->sandbox.limits);
	buffer_add_text(&out, "}\n");
	return buffer_text(&out);
}
