/* cmdcheck rules: lists, adds and removes the answers saved for this project and for a chat. */
#include "analyzer/decision/grants.h"
#include "analyzer/decision/saved/store.h"
#include "base/json_text.h"
#include "base/sha256.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/session/chat.h"

#include <stdlib.h>

static const char help[] =
	"Usage: cmdcheck rules [OPTIONS] [list]\n"
	"       cmdcheck rules [OPTIONS] add KIND VALUE\n"
	"       cmdcheck rules [OPTIONS] remove ID...\n"
	"       cmdcheck rules [OPTIONS] clear\n"
	"       cmdcheck rules end-chat ID\n"
	"\n"
	"Lists, adds and removes the answers that are saved for this project. With --chat, that chat's\n"
	"answers are listed too, and a new grant lasts only for that chat.\n"
	"\n"
	"  add exact COMMAND   this command starts in this folder, with what a yes would grant\n"
	"  add prefix RULE     commands that match the rule start in the sandbox\n"
	"  add read PATH, write PATH, host NAME, port NUMBER, socket PATH or variable NAME\n"
	"                      unproven commands get this inside the sandbox\n"
	"  end-chat ID         ends that chat's processes, and removes its TMPDIR and answers\n"
	"\n"
	"Examples:\n"
	"  cmdcheck rules add port 5432\n"
	"  cmdcheck rules add prefix 'Bash(npm test *)'\n"
	"  cmdcheck rules remove 3fa2c81d\n";

static const char *const store_names[] = {[STORE_PROJECT] = "project", [STORE_CHAT] = "chat"};

/* From the content, so that it means the same answer after another process has written. */
static const char *answer_id(struct arena *arena, enum store store,
                             const struct saved_answer *answer)
{
	const char *key =
		arena_printf(arena, "%s\n%s\n%s\n%s", store_names[store],
	                     saved_kind_names[answer->kind], answer->folder, answer->text);

	return arena_strndup(arena, digest_hex(arena, sha256(key, strlen(key))), 8);
}

static const saved_answer_list *answers_of(const struct checker *checker, enum store store)
{
	return store == STORE_CHAT ? &checker->saved->chat : &checker->saved->project;
}

static bool has_profile(const struct saved_answer *answer)
{
	return answer->kind == SAVED_EXACT || answer->kind == SAVED_PREFIX;
}

static void add_json(struct buffer *out, enum store store, const struct saved_answer *answer)
{
	buffer_printf(out, "{\"id\": \"%s\", \"scope\": \"%s\", \"kind\": \"%s\", \"text\": ",
	              answer_id(out->arena, store, answer), store_names[store],
	              saved_kind_names[answer->kind]);
	buffer_add_json(out, answer->text);
	buffer_add_text(out, ", \"folder\": ");
	buffer_add_json(out, *answer->folder ? answer->folder : NULL);
	if (has_profile(answer)) {
		buffer_add_text(out, ", \"profile\": ");
		profile_add_json(out, &answer->profile);
	}
	buffer_add_char(out, '}');
}

static void add_text(struct buffer *out, enum store store, const struct saved_answer *answer)
{
	const char *text = answer->kind == SAVED_PROJECT      ? "auto mode and package installs"
	                   : answer->kind == SAVED_AUTO       ? "automatic in the sandbox"
	                   : answer->kind == SAVED_EVERYTHING ? "inside the sandbox"
	                                                      : answer->text;

	buffer_printf(out, "%s  %-10s  %s", answer_id(out->arena, store, answer),
	              saved_kind_names[answer->kind], text_visible(out->arena, text));
	buffer_add_text(out, answer->dormant ? " (not in use: it is missing, or a link)" : "");
	buffer_add_text(out, store == STORE_CHAT ? " (this chat)\n" : "\n");
	if (has_profile(answer))
		buffer_printf(out, "%22s%s%s%s\n", "", profile_text(out->arena, &answer->profile),
		              *answer->folder ? "; in " : "",
		              text_visible(out->arena, answer->folder));
}

static void list(struct arena *arena, const struct checker *checker, bool json)
{
	struct buffer out = {.arena = arena};
	size_t count = 0;

	buffer_add_text(&out, json ? "{\"version\": 1, \"answers\": [" : "");
	for (enum store store = STORE_PROJECT; store <= STORE_CHAT; store++) {
		VECTOR_EACH(answer, *answers_of(checker, store)) {
			buffer_add_text(&out, count++ && json ? ", " : "");
			(json ? add_json : add_text)(&out, store, answer);
		}
	}
	if (json)
		buffer_printf(&out, "], \"inForce\": %s}\n",
		              checker->saved->counts ? "true" : "false");
	else if (count == 0 || !checker->saved->counts)
		buffer_add_text(&out,
		                count ? "None of them counts: the policy turns saved answers off.\n"
		                      : "No saved answers.\n");
	cli_print(&out);
}

static void remove_from(struct arena *arena, const struct checker *checker, enum store store,
                        const struct saved_answer *answer)
{
	const char *problem = saved_remove(arena, checker, store, answer);

	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s", problem);
}

static void remove_one(struct arena *arena, const struct checker *checker, const char *id)
{
	for (enum store store = STORE_PROJECT; store <= STORE_CHAT; store++) {
		VECTOR_EACH(answer, *answers_of(checker, store)) {
			if (text_equal(answer_id(arena, store, answer), id)) {
				remove_from(arena, checker, store, answer);
				return;
			}
		}
	}
	cli_fail(EXIT_BAD_INPUT, "no saved answer has the id '%s'", id);
}

static struct saved_answer exact_answer(struct arena *arena, const struct checker *checker,
                                        const char *command)
{
	const struct answer *answer = checker_answer(
		arena, checker, &(struct question){command, strlen(command), .for_card = true});

	if (answer->row != ROW_SAVED_ANSWER && (!answer->can_be_saved || !answer->commands_known))
		cli_fail(EXIT_BAD_INPUT, "a saved answer would change nothing: %s: %s",
		         policy_decision_names[answer->decision], answer_summary(arena, answer));
	return (struct saved_answer){SAVED_EXACT, answer->command, answer->cwd,
	                             .profile = answer->profile};
}

static struct saved_answer prefix_answer(struct arena *arena, const struct checker *checker,
                                         const char *text)
{
	struct permission_rule rule = {0};
	const char *written =
		text_starts_with(text, "Bash(") ? text : arena_printf(arena, "Bash(%s *)", text);
	const char *problem = permission_rule_parse(arena, written, &rule);

	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s: %s", text, problem);
	return (struct saved_answer){.kind = SAVED_PREFIX,
	                             .text = written,
	                             .profile = {.filesystem = PROFILE_WORKSPACE,
	                                         .network = checker->policy->sandbox.network.mode}};
}

static struct saved_answer grant_answer(struct arena *arena, const struct checker *checker,
                                        enum grant_kind kind, const char *value)
{
	struct grant grant;

	if (text_equal(grant_spellings[kind].field, "path") && *value)
		value = roots_resolve(arena, path_clean(arena, checker->cwd, value));
	const char *wanted = grant_parse(arena, kind, value, &grant);
	if (wanted)
		cli_fail(EXIT_USAGE, "add %s takes %s, not '%s'", grant_spellings[kind].name,
		         wanted, value);
	if (!grants_are_permitted(checker, grant))
		cli_fail(EXIT_BAD_INPUT,
		         "the policy rules out %s, so no answer can open it: see `polc why`",
		         value);
	if (!saved_grant_can_last(arena, checker, grant))
		cli_fail(EXIT_BAD_INPUT, "%s doesn't exist: make the file or folder first", value);
	return saved_of_grant(arena, grant);
}

static void add(struct arena *arena, const struct checker *checker, const char *kind_name,
                const char *value)
{
	struct buffer out = {.arena = arena};
	struct saved_answer answer;
	enum grant_kind kind;

	if (!checker->saved->counts)
		cli_fail(EXIT_BAD_INPUT, "the policy turns saved answers off");
	if (text_equal(kind_name, "exact"))
		answer = exact_answer(arena, checker, value);
	else if (text_equal(kind_name, "prefix"))
		answer = prefix_answer(arena, checker, value);
	else if (grant_kind_find(kind_name, &kind))
		answer = grant_answer(arena, checker, kind, value);
	else
		cli_fail(
			EXIT_USAGE,
			"the kind is exact, prefix, read, write, host, port, socket or variable, not '%s'",
			kind_name);
	const enum store store =
		checker->options.chat && answer.kind == SAVED_GRANT ? STORE_CHAT : STORE_PROJECT;
	answer.folder = answer.folder ? answer.folder : "";
	const char *problem = saved_add(arena, checker, store, answer);
	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s", problem);
	add_text(&out, store, &answer);
	cli_print(&out);
}

static void expect_operands(const string_list *operands, size_t least, size_t most,
                            const char *usage)
{
	if (operands->count < least || operands->count > most)
		cli_fail(EXIT_USAGE, "write it as: cmdcheck rules %s", usage);
}

int cli_rules_main(struct arena *arena, int argc, char **argv)
{
	struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){
			.help = help, .groups = CLI_JSON | CLI_CHECKER, .most_operands = SIZE_MAX});
	const string_list *operands = &options.operands;
	const char *action = operands->count ? operands->items[0] : "list";

	if (text_equal(action, "list")) {
		expect_operands(operands, 0, 1, "list");
		list(arena, cli_open_checker(arena, &options), options.json);
	} else if (text_equal(action, "add")) {
		expect_operands(operands, 3, 3,
		                "add KIND VALUE, with quotes around a value of several words");
		add(arena, cli_open_checker(arena, &options), operands->items[1],
		    operands->items[2]);
	} else if (text_equal(action, "remove")) {
		expect_operands(operands, 2, SIZE_MAX, "remove ID...");
		const struct checker *checker = cli_open_checker(arena, &options);
		for (size_t i = 1; i < operands->count; i++)
			remove_one(arena, checker, operands->items[i]);
	} else if (text_equal(action, "clear")) {
		expect_operands(operands, 1, 1, "clear");
		const struct checker *checker = cli_locate_checker(arena, &options);
		remove_from(arena, checker, STORE_PROJECT, NULL);
		if (options.checker.chat)
			remove_from(arena, checker, STORE_CHAT, NULL);
	} else if (text_equal(action, "end-chat")) {
		expect_operands(operands, 1, options.checker.chat ? 1 : 2, "end-chat ID");
		if (operands->count == 2)
			options.checker.chat = operands->items[1];
		const char *problem = chat_end(arena, cli_locate_checker(arena, &options));
		if (problem)
			cli_fail(EXIT_BAD_INPUT, "%s", problem);
	} else {
		cli_fail(EXIT_USAGE, "the action is list, add, remove, clear or end-chat, not '%s'",
		         action);
	}
	return EXIT_SUCCESS;
}
