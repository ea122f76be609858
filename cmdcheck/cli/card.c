#include "cmdcheck/cli/card.h"

#include "analyzer/decision/steps.h"
#include "base/file.h"
#include "cmdcheck/cli/ask_fd.h"
#include "cmdcheck/cli/terminal.h"
#include "cmdcheck/session/advice.h"
#include "cmdcheck/session/chat.h"
#include "policy/rules/layer_files.h"

#include <stdio.h>

enum { EXPLANATION_SHOWN = 600 };

bool asker_is_there(const struct asker *asker)
{
	return asker->host || asker->terminal >= 0;
}

static bool wants_colour(const struct asker *asker)
{
	return !asker->host && diagnostic_wants_colour(asker->terminal);
}

/* A terminal offers to trust a project only the first time. A host decides that for itself. */
static bool is_first_offer_of_trust(const struct asker *asker)
{
	struct arena *arena = asker->arena;
	const char *folder = path_parent(arena, layer_answers_file(arena, &asker->checker->roots));
	const char *mark = path_join(arena, folder, "trust-offered");

	return !layer_file_exists(mark) && file_make_folders(folder, 0700) == 0 &&
	       file_replace(mark, "", 0, 0600) == 0;
}

static const struct choice *ask_at_terminal(const struct asker *asker, struct card *card)
{
	struct buffer out = {.arena = asker->arena}, keys = {.arena = asker->arena};
	const bool colour = wants_colour(asker);

	buffer_printf(&out, "\n%scmdcheck: %s%s\n%s\n", colour ? "\033[0;1m" : "", card->title,
	              colour ? "\033[0m" : "", buffer_text(&card->text));
	VECTOR_EACH(choice, card->choices) {
		const bool is_trust = choice->kind == CHOICE_TRUST;
		if (is_trust && !is_first_offer_of_trust(asker))
			continue;
		buffer_printf(&out, "  %c  %s%s\n", choice->key, choice->label,
		              is_trust ? " (offered once)" : "");
		buffer_add_char(&keys, choice->key);
	}
	buffer_add_text(&out, "  n  no\n");
	buffer_add_char(&keys, 'n');
	const char key = terminal_ask(asker->terminal, &out, buffer_text(&keys), card->lifeline);
	VECTOR_EACH(choice, card->choices)
		if (choice->key == key)
			return choice;
	return NULL;
}

static struct card_reply card_show(const struct asker *asker, struct card *card)
{
	const struct choice *choice = asker->host
	                                      ? ask_fd_put(asker->host, card, asker->explanation)
	                                      : ask_at_terminal(asker, card);

	if (!choice)
		return (struct card_reply){0};
	const char *problem = choice_save(asker->arena, asker->checker, choice);
	if (problem)
		fprintf(stderr, "cmdcheck: not saved, so this counts once: %s\n",
		        text_visible(asker->arena, problem));
	if (problem || !choice->saves.count)
		return (struct card_reply){"once", "once"};
	return (struct card_reply){choice->name, saved_kind_names[choice->saves.items[0].kind]};
}

/* One short line above the command, so that it can neither pass for it nor push it out of view. */
static void add_explanation(struct buffer *text, const char *explanation)
{
	size_t length = strnlen(explanation, EXPLANATION_SHOWN);

	while (length && (explanation[length] & 0xc0) == 0x80)
		length--;
	buffer_add_text(text, "The agent says (not checked): ");
	buffer_add_visible(text, explanation, length);
	buffer_add_text(text, explanation[length] ? "...\n\n" : "\n\n");
}

static struct card card_open(const struct asker *asker, const char *kind, const char *title,
                             const struct answer *answer)
{
	struct card card = {kind, title, .text.arena = asker->arena, .answer = answer,
	                    .lifeline = -1};

	if (asker->explanation && *asker->explanation)
		add_explanation(&card.text, asker->explanation);
	terminal_add_quoted_block(&card.text, answer->command, answer->length);
	buffer_printf(&card.text, "in %s\n\n", text_visible(asker->arena, answer->cwd));
	return card;
}

static const char *walls_text(struct arena *arena, const struct answer *answer)
{
	return answer->steps ? arena_printf(arena, "a profile for each step%s",
	                                    steps_text(arena, answer->steps, "\n  "))
	                     : profile_text(arena, &answer->profile);
}

struct card_reply card_for_command(const struct asker *asker, const struct answer *answer)
{
	struct arena *arena = asker->arena;
	struct card card = card_open(asker, "command", "run this command?", answer);

	card.reason = answer_summary(arena, answer);
	buffer_add_text(&card.text, "Why it asks: ");
	reason_add_text(&card.text, answer_leading_reason(answer));
	buffer_add_char(&card.text, '\n');
	answer_add_reasons(&card.text, answer, wants_colour(asker));
	buffer_printf(&card.text, "\nIt would run with: %s\n", walls_text(arena, answer));
	const char *advice =
		asker->host ? NULL : advice_for_question(arena, asker->checker, answer);
	if (advice)
		buffer_printf(&card.text, "Tip: %s.\n", advice);
	const char *lifetime = chat_lifetime_text(asker->checker, answer, false);
	if (lifetime)
		buffer_printf(&card.text, "Note: %s.\n", lifetime);
	card.choices = choices_for_command(arena, answer);
	return card_show(asker, &card);
}

struct card_reply card_for_retry(const struct asker *asker, const struct answer *wider,
                                 const struct retry *retry)
{
	struct card card =
		card_open(asker, "retry", "the sandbox stopped it. Retry with more?", wider);
	const grant_list none = {0};

	card.reason = retry->why;
	buffer_printf(&card.text,
	              "What stopped it: %s\nIt would run again, from the start, with: %s\n",
	              retry->why, walls_text(asker->arena, wider));
	card.choices =
		choices_for_retry(asker->arena, wider,
	                          retry_lasts(asker->checker, retry) ? &retry->more.grants : &none);
	return card_show(asker, &card);
}

struct card_reply card_for_website(const struct asker *asker, const struct answer *answer,
                                   const char *website, int lifeline)
{
	struct card card = card_open(asker, "network",
	                             arena_printf(asker->arena, "let the command reach %s?",
	                                          text_visible(asker->arena, website)),
	                             answer);

	card.reason = "no list of the policy names this website";
	card.website = website;
	card.lifeline = lifeline;
	buffer_printf(&card.text, "Why it asks: %s\n", card.reason);
	card.choices = choices_for_website(asker->arena, asker->checker, website);
	return card_show(asker, &card);
}
