/* Codex's Starlark and Gemini CLI's TOML. Both read a string as JSON writes it. */
#include "base/json_text.h"
#include "compiler/cli/export/exporter.h"
#include "policy/foreign/gemini_rule.h"

#define HEADING "# Written by polc export. Change the policy and export it again.\n"

static void write_codex(struct exporter *exporter, struct job *job)
{
	static const char *const words[] = {[DECISION_ALLOW] = "allow",
	                                    [DECISION_ASK] = "prompt",
	                                    [DECISION_DENY] = "forbidden"};
	struct buffer *out = &job->out;

	buffer_add_text(out, HEADING);
	VECTOR_EACH(command, exporter->commands) {
		buffer_add_text(out, "prefix_rule(pattern = [");
		VECTOR_EACH(word, command->words) {
			buffer_add_text(out, word == command->words.items ? "" : ", ");
			buffer_add_json(out, *word);
		}
		buffer_printf(out, "], decision = \"%s\"", words[command->decision]);
		if (command->message) {
			buffer_add_text(out, ", justification = ");
			buffer_add_json(out, text_visible(exporter->arena, command->message));
		}
		buffer_add_text(out, ")\n");
	}
	if (exporter->policy->mode == MODE_SMART)
		export_remark(
			exporter, REMARK_NOTE, NULL,
			"what no rule matches is left to Codex's own approval_policy and sandbox");
}

const struct export_host export_codex = {
	.name = "codex",
	.title = "Codex",
	.place = "a .rules file in ~/.codex/rules",
	.forms = FORM_PREFIX,
	.wildcards = "",
	.asks = true,
	.write = write_codex,
};

/* It is tried on the command as a JSON string. An allowing star must not run past its end. */
static const char *gemini_regex(struct arena *arena, const struct exported_command *command)
{
	const bool open_ended = text_ends_with(command->pattern, " *");
	const char *end = strchr(command->pattern, '\0') - (open_ended ? 2 : 0);
	struct buffer regex = {.arena = arena};

	for (const char *at = command->pattern; at < end; at++) {
		if (*at == '*')
			buffer_add_text(&regex,
			                command->decision == DECISION_ALLOW ? "[^\"]*" : ".*");
		else if (*at == '"' || *at == '\\')
			buffer_printf(&regex, "\\\\%s", *at == '"' ? "\"" : "\\\\");
		else
			buffer_printf(&regex, "%s%c", strchr(".+?^$()[]{}|", *at) ? "\\" : "", *at);
	}
	buffer_add_text(&regex, open_ended ? "[ \"]" : "\"");
	return buffer_text(&regex);
}

static void add_field(struct buffer *out, const char *key, const char *text)
{
	buffer_printf(out, "%s = ", key);
	buffer_add_json(out, text);
	buffer_add_char(out, '\n');
}

/* The highest priority wins, so restrictions get the highest that there are. */
static void write_gemini(struct exporter *exporter, struct job *job)
{
	static const struct {
		const char *word;
		int priority;
	} decisions[] = {[DECISION_ALLOW] = {"allow", 100},
	                 [DECISION_ASK] = {"ask_user", 998},
	                 [DECISION_DENY] = {"deny", 999}};
	struct arena *arena = exporter->arena;
	struct buffer *out = &job->out;

	buffer_add_text(out, HEADING);
	VECTOR_EACH(command, exporter->commands) {
		buffer_add_text(out, "\n[[rule]]\n");
		add_field(out, "toolName", GEMINI_SHELL_TOOL);
		if (command->form == FORM_PREFIX)
			add_field(out, "commandPrefix",
			          arena_strndup(arena, command->pattern,
			                        strlen(command->pattern) - 2));
		else if (command->form != FORM_EVERYTHING)
			add_field(out, "commandRegex", gemini_regex(arena, command));
		add_field(out, "decision", decisions[command->decision].word);
		buffer_printf(out, "priority = %d\n", decisions[command->decision].priority);
		if (command->message && command->decision == DECISION_DENY)
			add_field(out, "denyMessage", text_visible(arena, command->message));
	}
}

const struct export_host export_gemini = {
	.name = "gemini",
	.title = "Gemini CLI",
	.place = "a .toml file in ~/.gemini/policies, or in the administrator's policies folder",
	.forms = FORM_EXACT | FORM_PREFIX | FORM_GLOB | FORM_EVERYTHING,
	.wildcards = "",
	.asks = true,
	.write = write_gemini,
};
