/*
 * Codex CLI. A hook can only rewrite or deny: rules on the wrapper approve and ask. The request
 * says nothing of the chat's project, sandbox or plan mode, so those come from its transcript.
 */
#include "analyzer/hosts/codex_rules.h"
#include "analyzer/hosts/settings.h"
#include "analyzer/hosts/wrapper.h"
#include "base/json_text.h"

#include <fcntl.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static enum shell login_shell(void)
{
#ifdef __APPLE__
	const struct passwd *account = getpwuid(getuid());

	return host_shell_of(account ? account->pw_shell : getenv("SHELL"));
#else
	/* getpwuid() would load libraries into a static program. */
	FILE *accounts = fopen("/etc/passwd", "re");
	const uid_t user = getuid();
	struct passwd storage, *account = NULL;
	char line[4096];

	while (accounts && fgetpwent_r(accounts, &storage, line, sizeof line, &account) == 0 &&
	       account->pw_uid != user)
		continue;
	if (accounts)
		fclose(accounts);
	return host_shell_of(account ? account->pw_shell : getenv("SHELL"));
#endif
}

/* Transcripts grow to many megabytes, so lines are taken from the end and only one is parsed. */
static json_t *last_turn_in(const char *text, size_t end)
{
	static const char kind[] = "\"turn_context\"";
	enum { HEAD = 128 };

	while (end > 0) {
		size_t start = end - 1;
		while (start > 0 && text[start - 1] != '\n')
			start--;
		const size_t length = end - start;
		if (memmem(text + start, length < HEAD ? length : HEAD, kind, sizeof kind - 1)) {
			json_t *line = json_loadb(text + start, length, 0, NULL);
			const char *type = settings_text(line, "type");
			if (type && text_equal(type, "turn_context"))
				return line;
			json_decref(line);
		}
		end = start;
	}
	return NULL;
}

static const json_t *latest_turn(struct arena *arena, const char *transcript)
{
	const int descriptor =
		transcript ? open(transcript, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	struct stat status;
	json_t *line = NULL;

	if (descriptor < 0)
		return NULL;
	if (fstat(descriptor, &status) == 0) {
		const size_t size = (size_t)status.st_size;
		char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
		if (text != MAP_FAILED) {
			line = last_turn_in(text, size);
			munmap(text, size);
		}
	}
	close(descriptor);
	return json_object_get(settings_own(arena, line), "payload");
}

static bool has_value(const json_t *object, const char *key, const char *wanted)
{
	const char *value = settings_text(object, key);

	return value && text_equal(value, wanted);
}

/* The wrapper runs outside Codex's sandbox, so whatever isn't known to allow writing forbids it. */
static void read_mode(struct host_request *request, const json_t *turn)
{
	static const char *const writing[] = {"workspace-write", "danger-full-access",
	                                      "external-sandbox"};
	const char *id = settings_text(turn, "turn_id");
	const char *sandbox = settings_text(json_object_get(turn, "sandbox_policy"), "type");
	struct host_call *call = &request->call;

	request->mode_is_presumed = !sandbox || (id && !has_value(request->body, "turn_id", id));
	call->read_only = request->mode_is_presumed || !TEXT_IN(sandbox, writing);
	call->asks_about_edits = has_value(turn, "approval_policy", "untrusted");
	call->plan = has_value(request->body, "permission_mode", "plan") ||
	             has_value(json_object_get(turn, "collaboration_mode"), "mode", "plan");
	if (has_value(request->body, "permission_mode", "bypassPermissions") ||
	    has_value(turn, "approval_policy", "never"))
		request->cannot_ask = "Codex was told never to ask";
}

static const char *read_request(struct arena *arena, struct host_request *request)
{
	const json_t *turn = latest_turn(arena, settings_text(request->body, "transcript_path"));
	const char *project = settings_text(turn, "cwd");
	struct host_call *call = &request->call;
	char started_in[PATH_MAX];

	request->shell = login_shell();
	request->project_is_stated = project && *project == '/';
	if (request->project_is_stated)
		call->project = project;
	else if (getcwd(started_in, sizeof started_in))
		call->project = arena_strdup(arena, started_in);
	else
		return "the chat's folder is gone";
	read_mode(request, turn);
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
	.environment = (const char *const[]){"CODEX_CI=1", "TERM=dumb", "NO_COLOR=1", "COLORTERM=",
                                             "PAGER=cat", "GIT_PAGER=cat", "GH_PAGER=cat", NULL},
	.read = read_request,
	.add_rules = codex_add_rules,
	.reply = host_reply_as_claude,
	.wrapper_rules_file = "rules/cmdcheck.rules",
	.write_wrapper_rules = write_wrapper_rules,
	.obstacle = obstacle,
};
