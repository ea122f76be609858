/* cmdcheck rules: lists and removes the answers saved for this project and for a chat. */
#include "analyzer/decision/saved/store.h"
#include "base/json_text.h"
#include "base/sha256.h"
#include "cmdcheck/cli/cli.h"

#include <stdlib.h>

static const char help[] =
	"Usage: cmdcheck rules [OPTIONS] [list]\n"
	"       cmdcheck rules [OPTIONS] remove ID...\n"
	"       cmdcheck rules [OPTIONS] clear\n"
	"       cmdcheck rules --chat ID end-chat\n"
	"\n"
	"Lists and removes the answers that `cmdcheck run` saved for this project. With --chat, that\n"
	"chat's grants are listed too, and end-chat removes them.\n"
	"\n"
	"Examples:\n"
	"  cmdcheck rules\n"
	"  cmdcheck rules remove 3fa2c81d\n";

static const char *const store_names[] = {[STORE_PROJECT] = "project", [STORE_CHAT] = "chat"};

/* From the content, so that it means the same answer after another process has written. */
static const char *grant_id(struct arena *arena, enum store store, const struct saved_answer *grant)
{
	const char *key = arena_printf(arena, "%s\n%s\n%s\n%s", store_names[store],
	                               saved_kind_names[grant->kind], grant->folder, grant->text);

	return arena_strndup(arena, digest_hex(arena, sha256(key, strlen(key))), 8);
}

static const saved_answer_list *grants_of(const struct checker *checker, enum store store)
{
	return store == STORE_CHAT ? &checker->saved->chat : &checker->saved->project;
}

static bool has_profile(const struct saved_answer *grant)
{
	return grant->kind == SAVED_EXACT || grant->kind == SAVED_PREFIX;
}

static void add_json(struct buffer *out, enum store store, const struct saved_answer *grant)
{
	buffer_printf(out, "{\"id\": \"%s\", \"scope\": \"%s\", \"kind\": \"%s\", \"text\": ",
	              grant_id(out->arena, store, grant), store_names[store],
	              saved_kind_names[grant->kind]);
	buffer_add_json(out, grant->text);
	buffer_add_text(out, ", \"folder\": ");
	buffer_add_json(out, *grant->folder ? grant->folder : NULL);
	if (has_profile(grant)) {
		buffer_add_text(out, ", \"profile\": ");
		profile_add_json(out, &grant->profile);
	}
	buffer_add_char(out, '}');
}

static void add_text(struct buffer *out, enum store store, const struct saved_answer *grant)
{
	const char *text = grant->kind == SAVED_PROJECT      ? "auto mode and package installs"
	                   : grant->kind == SAVED_EVERYTHING ? "inside the sandbox"
	                                                     : grant->text;

	buffer_printf(out, "%s  %-10s  %s", grant_id(out->arena, store, grant),
	              saved_kind_names[grant->kind], text_visible(out->arena, text));
	buffer_add_text(out, store == STORE_CHAT ? " (this chat)\n" : "\n");
	if (has_profile(grant))
		buffer_printf(out, "%22s%s%s%s\n", "", profile_text(out->arena, &grant->profile),
		              *grant->folder ? "; in " : "",
		              text_visible(out->arena, grant->folder));
}

static void list(struct arena *arena, const struct checker *checker, bool json)
{
	struct buffer out = {.arena = arena};
	size_t count = 0;

	buffer_add_text(&out, json ? "{\"version\": 1, \"answers\": [" : "");
	for (enum store store = STORE_PROJECT; store <= STORE_CHAT; store++) {
		VECTOR_EACH(grant, *grants_of(checker, store)) {
			buffer_add_text(&out, count++ && json ? ", " : "");
			(json ? add_json : add_text)(&out, store, grant);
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
                        const struct saved_answer *grant)
{
	const char *problem = saved_remove(arena, checker, store, grant);

	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s", problem);
}

static void remove_one(struct arena *arena, const struct checker *checker, const char *id)
{
	for (enum store store = STORE_PROJECT; store <= STORE_CHAT; store++) {
		VECTOR_EACH(grant, *grants_of(checker, store)) {
			if (text_equal(grant_id(arena, store, grant), id)) {
				remove_from(arena, checker, store, grant);
				return;
			}
		}
	}
	cli_fail(EXIT_BAD_INPUT, "no saved answer has the id '%s'", id);
}

int cli_rules_main(struct arena *arena, int argc, char **argv)
{
	const struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){
			.help = help, .groups = CLI_JSON | CLI_CHECKER, .most_operands = SIZE_MAX});
	const char *action = options.operands.count ? options.operands.items[0] : "list";

	if (text_equal(action, "remove") != (options.operands.count > 1))
		cli_fail(EXIT_USAGE, "remove takes one or more ids, and the other actions none");
	if (text_equal(action, "list")) {
		list(arena, cli_open_checker(arena, &options), options.json);
	} else if (text_equal(action, "remove")) {
		const struct checker *checker = cli_open_checker(arena, &options);
		for (size_t i = 1; i < options.operands.count; i++)
			remove_one(arena, checker, options.operands.items[i]);
	} else if (text_equal(action, "clear") || text_equal(action, "end-chat")) {
		const struct checker *checker = cli_locate_checker(arena, &options);
		if (text_equal(action, "clear"))
			remove_from(arena, checker, STORE_PROJECT, NULL);
		if (options.checker.chat || text_equal(action, "end-chat"))
			remove_from(arena, checker, STORE_CHAT, NULL);
	} else {
		cli_fail(EXIT_USAGE, "the action is list, remove, clear or end-chat, not '%s'",
		         action);
	}
	return EXIT_SUCCESS;
}
