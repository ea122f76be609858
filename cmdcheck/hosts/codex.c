/*
 * Codex CLI. A hook can only rewrite or deny: rules on the wrapper approve and ask. The request
 * says nothing of the chat's project, sandbox or plan mode, so those come from its transcript.
 */
#include "base/account.h"
#include "base/json_text.h"
#include "cmdcheck/hosts/codex_rules.h"
#include "cmdcheck/hosts/codex_transcript.h"
#include "cmdcheck/hosts/settings.h"
#include "cmdcheck/hosts/wrapper.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static enum shell login_shell(void)
{
	const struct passwd *account = account_own();

	return host_shell_of(account ? account->pw_shell : getenv("SHELL"));
}

/* The wrapper runs outside Codex's sandbox, so whatever isn't known to allow writing forbids it. */
static void read_mode(struct host_request *request, const json_t *turn)
{
	static const char *const writing[] = {"workspace-write", "danger-full-access",
	                                      "external-sandbox"};
	const char *id = settings_text(turn, "turn_id");
	const char *sandbox = settings_text(json_object_get(turn, "sandbox_policy"), "type");
	struct host_call *call = &request->call;

	request->mode_is_presumed = !sandbox || (id && !settings_has(request->body, "turn_id", id));
	call->read_only = request->mode_is_presumed || !TEXT_IN(sandbox, writing);
	call->asks_about_edits = settings_has(turn, "approval_policy", "untrusted");
	call->plan = settings_has(request->body, "permission_mode", "plan") ||
	             settings_has(json_object_get(turn, "collaboration_mode"), "mode", "plan");
}

/* A yes takes the wrapper out of Codex's sandbox only if the model has asked to leave it. */
static const char *why_it_cannot_ask(const json_t *body, const struct codex_transcript *chat)
{
	const json_t *sandbox = json_object_get(chat->turn, "sandbox_policy");

	if (settings_has(body, "permission_mode", "bypassPermissions") ||
	    settings_has(chat->turn, "approval_policy", "never"))
		return "Codex was told never to ask";
	if (chat->arguments && settings_has(chat->turn, "approval_policy", "on-request") &&
	    (settings_has(sandbox, "type", "workspace-write") ||
	     settings_has(sandbox, "type", "read-only")) &&
	    !settings_has(chat->arguments, "sandbox_permissions", "require_escalated"))
		return "the call doesn't ask for one: send the same command again with "
		       "sandbox_permissions set to require_escalated, and a justification";
	return NULL;
}

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const struct codex_transcript chat =
		codex_transcript_read(arena, settings_text(request->body, "transcript_path"),
	                              settings_text(request->body, "tool_use_id"));
	const char *project = settings_text(chat.turn, "cwd");
	struct host_call *call = &request->call;
	char started_in[PATH_MAX];

	request->shell = login_shell();
	request->shell_is_users = true;
	request->project_is_stated = project && *project == '/';
	if (request->project_is_stated)
		call->project = project;
	else if (getcwd(started_in, sizeof started_in))
		call->project = arena_strdup(arena, started_in);
	else
		return "the chat's folder is gone";
	read_mode(request, chat.turn);
	if (settings_has(chat.arguments, "sandbox_permissions", "require_escalated"))
		request->escape = ESCAPE_UNLESS_ASKED;
	request->cannot_ask = why_it_cannot_ask(request->body, &chat);
	return NULL;
}

static void add_prefix_rule(struct buffer *out, const struct wrapper *wrapper,
                            enum ticket_kind kind, const char *rest)
{
	buffer_add_text(out, "prefix_rule(pattern=[");
	buffer_add_json(out, wrapper->program);
	buffer_add_text(out, ", \"exec\", ");
	buffer_add_json(out, wrapper->store);
	buffer_printf(out, ", \"%s\"], %s)\n", ticket_kind_name(kind), rest);
}

static void write_wrapper_rules(struct buffer *out, const struct wrapper *wrapper)
{
	add_prefix_rule(out, wrapper, TICKET_START, "decision=\"allow\"");
	add_prefix_rule(
		out, wrapper, TICKET_EDIT,
		"decision=\"prompt\", justification=\"cmdcheck can't see whether this chat may write\"");
	add_prefix_rule(out, wrapper, TICKET_ASKED,
	                "decision=\"prompt\", justification=\"cmdcheck could not approve this\"");
}

static const char *obstacle(struct arena *arena, const char *folder, const json_t *settings)
{
	const char *config;

	(void)settings;
	settings_read_text(arena, path_join(arena, folder, "config.toml"), &config);
	if (config && strstr(config, "hooks.json:pre_tool_use:"))
		return NULL;
	return "it skips a new hook until you trust it: start codex and choose \"Review hooks\"";
}

const struct host host_codex = {
	.name = "codex",
	.title = "Codex",
	.marker = "turn_id",
	.traits = HOST_APPROVES_BY_RULE | HOST_ASKS_BY_RULE,
	.folder = ".codex",
	.folder_variable = "CODEX_HOME",
	.settings_file = "hooks.json",
	.command_key = "command",
	.events = {{"PreToolUse", "Bash", false,
                    "{\"matcher\":\"Bash\",\"hooks\":[{\"type\":\"command\",\"timeout\":30}]}"}},
	.helper = "tmp/arg0*/*/apply_patch",
	.environment = (const char *const[]){"CODEX_CI=1", "TERM=dumb", "NO_COLOR=1", "COLORTERM=",
                                             "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", NULL},
	.end_event = {"SessionEnd", .entry = "{\"hooks\":[{\"type\":\"command\",\"timeout\":3}]}"},
	.read = read_request,
	.add_rules = codex_add_rules,
	.reply = host_reply_as_claude,
	.wrapper_rules_file = "rules/cmdcheck.rules",
	.write_wrapper_rules = write_wrapper_rules,
	.obstacle = obstacle,
};
