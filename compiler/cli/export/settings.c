/* The JSON settings of OpenCode, Cursor's CLI and Copilot. */
#include "compiler/cli/export/exporter.h"

/* The last rule that matches wins, and a command that none matches would be allowed. */
static void write_opencode(struct exporter *exporter, struct job *job)
{
	json_t *rules = json_pack("{ss}", "*", "ask");

	VECTOR_EACH(command, exporter->commands) {
		json_object_del(rules, command->pattern);
		json_object_set_new(rules, command->pattern,
		                    json_string(policy_decision_names[command->decision]));
	}
	job_print_json(job, json_pack("{s{so}}", "permission", "bash", rules));
}

const struct export_host export_opencode = {
	.name = "opencode",
	.title = "OpenCode",
	.place = "opencode.json",
	.forms = FORM_EXACT | FORM_PREFIX | FORM_GLOB | FORM_EVERYTHING,
	.wildcards = "?",
	.asks = true,
	.write = write_opencode,
};

static void add_rule(struct exporter *exporter, json_t *root, enum decision decision,
                     const char *tool, const char *pattern)
{
	struct arena *arena = exporter->arena;

	export_append(arena, root,
	              arena_printf(arena, "permissions.%s", policy_decision_names[decision]),
	              arena_printf(arena, "%s(%s)", tool, pattern));
}

/* Their globs name a folder, and what is below it, apart. */
static void add_paths(struct exporter *exporter, json_t *root, const char *edit_tool,
                      const char *from_root, const char *from_workspace)
{
	VECTOR_EACH(path, exporter->paths) {
		const char *tool = path->rule->tool == TOOL_READ ? "Read" : edit_tool;
		const char *text =
			export_path_text(exporter, path->rule->path, from_root, from_workspace);
		add_rule(exporter, root, path->decision, tool, text);
		if (!text_ends_with(text, "**"))
			add_rule(exporter, root, path->decision, tool,
			         arena_printf(exporter->arena, "%s/**", text));
	}
}

/* Shell(git) takes any arguments, and Shell(git:ARGUMENTS) those that match a glob. */
static void add_cursor_command(struct exporter *exporter, json_t *root,
                               const struct exported_command *command)
{
	char *text = arena_strdup(exporter->arena, command->pattern), *blank = strchr(text, ' ');

	if (command->form == FORM_EVERYTHING) {
		add_rule(exporter, root, command->decision, "Shell", "**");
		return;
	}
	if (!blank && command->decision == DECISION_ALLOW) {
		export_remark(
			exporter, REMARK_STRICTER, NULL,
			"permissions.allow Bash(%s): left out, as it would take any arguments",
			text);
		return;
	}
	if (blank)
		*blank = ':';
	if (command->form == FORM_PREFIX && command->words.count > 1)
		add_rule(exporter, root, command->decision, "Shell", text);
	if (command->form == FORM_PREFIX)
		text[strlen(text) - 2] = '\0';
	add_rule(exporter, root, command->decision, "Shell", text);
}

static void write_cursor(struct exporter *exporter, struct job *job)
{
	json_t *root = json_hold(exporter->arena,
	                         json_pack("{s{s[]s[]}}", "permissions", "allow", "deny"));

	VECTOR_EACH(command, exporter->commands)
		add_cursor_command(exporter, root, command);
	add_paths(exporter, root, "Write", "/", "");
	job_print_json(job, json_incref(root));
}

const struct export_host export_cursor = {
	.name = "cursor",
	.title = "Cursor's CLI",
	.place = "a project's .cursor/cli.json",
	.forms = FORM_EXACT | FORM_PREFIX | FORM_EVERYTHING,
	.wildcards = "?[{:",
	.has_paths = true,
	.write = write_cursor,
};

static void write_copilot(struct exporter *exporter, struct job *job)
{
	const enum mode ceiling = export_mode_ceiling(exporter->policy);
	json_t *root = json_hold(exporter->arena, json_pack("{s{}}", "permissions"));

	VECTOR_EACH(command, exporter->commands)
		add_rule(exporter, root, command->decision, "Shell", command->pattern);
	add_paths(exporter, root, "Edit", "//", "/");
	if (ceiling <= MODE_AUTO)
		job_json_set(exporter->arena, root, "permissions.disableBypassPermissionsMode",
		             json_string("disable"));
	if (ceiling <= MODE_SMART)
		job_json_set(exporter->arena, root, "permissions.disableAssistedPermissionsMode",
		             json_true());
	exporter->written[KEY_MAX_MODE] = exporter->written[KEY_MODE] = true;
	job_print_json(job, json_incref(root));
}

const struct export_host export_copilot = {
	.name = "copilot",
	.title = "Copilot",
	.place = "the enterprise's managed-settings.json",
	.forms = FORM_EXACT | FORM_PREFIX,
	.wildcards = "",
	.asks = true,
	.has_paths = true,
	.write = write_copilot,
};
