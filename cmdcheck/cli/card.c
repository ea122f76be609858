/* The cards of `cmdcheck run`: what is asked, which answers are offered, and what each one saves.
 */
#include "analyzer/decision/saved/store.h"
#include "analyzer/decision/steps.h"
#include "base/file.h"
#include "cmdcheck/cli/run.h"
#include "cmdcheck/cli/terminal.h"
#include "cmdcheck/session/advice.h"
#include "cmdcheck/session/chat.h"
#include "policy/rules/layer_files.h"

#include <stdio.h>

struct choice {
	char key;
	const char *name, *label;
	bool saves;
	enum store store;
	struct saved_answer saved;
};

struct card {
	const struct run *run;
	struct buffer text;
	VECTOR(struct choice) choices;
};

static struct card card_open(const struct run *run, const char *title)
{
	struct card card = {run, {.arena = run->arena}, {0}};
	const bool colour = diagnostic_wants_colour(run->terminal);

	buffer_printf(&card.text, "\n%scmdcheck: %s%s\n", colour ? "\033[0;1m" : "", title,
	              colour ? "\033[0m" : "");
	VECTOR_PUSH(run->arena, card.choices,
	            (struct choice){.key = 'y', .name = "once", .label = "yes, once"});
	return card;
}

static void offer(struct card *card, char key, const char *label, enum store store,
                  struct saved_answer saved)
{
	const struct checker *checker = card->run->checker;

	if (checker->saved->counts &&
	    (store == STORE_CHAT ? checker->options.chat : checker->roots.workspace))
		VECTOR_PUSH(card->run->arena, card->choices,
		            (struct choice){key, saved_kind_names[saved.kind], label, true, store,
		                            saved});
}

static const char *card_show(struct card *card, int lifeline)
{
	const struct run *run = card->run;
	struct buffer keys = {.arena = run->arena};

	buffer_add_char(&card->text, '\n');
	VECTOR_EACH(choice, card->choices) {
		buffer_printf(&card->text, "  %c  %s\n", choice->key, choice->label);
		buffer_add_char(&keys, choice->key);
	}
	buffer_add_text(&card->text, "  n  no\n");
	buffer_add_char(&keys, 'n');
	const char key = terminal_ask(run->terminal, &card->text, buffer_text(&keys), lifeline);
	VECTOR_EACH(choice, card->choices) {
		if (choice->key != key)
			continue;
		const char *problem = choice->saves ? saved_add(run->arena, run->checker,
		                                                choice->store, choice->saved)
		                                    : NULL;
		if (problem)
			fprintf(stderr, "cmdcheck: not saved, so this counts once: %s\n",
			        text_visible(run->arena, problem));
		return problem ? "once" : choice->name;
	}
	return NULL;
}

static void add_command(struct card *card, const struct answer *answer)
{
	terminal_add_quoted_block(&card->text, answer->command, answer->length);
	buffer_printf(&card->text, "in %s\n", text_visible(card->run->arena, answer->cwd));
}

static const char *walls_text(struct arena *arena, const struct answer *answer)
{
	return answer->steps ? arena_printf(arena, "a profile for each step%s",
	                                    steps_text(arena, answer->steps, "\n  "))
	                     : profile_text(arena, &answer->profile);
}

static bool takes_saved_rules(const struct run *run, const struct answer *answer)
{
	const struct policy *policy = run->checker->policy;

	return answer->mode > MODE_MANUAL &&
	       !(policy->has_managed_mode && policy->managed_mode <= MODE_MANUAL);
}

static void offer_exact(struct card *card, const struct answer *answer)
{
	if (answer->commands_known && takes_saved_rules(card->run, answer))
		offer(card, 'a', "always exactly this, in this folder", STORE_PROJECT,
		      (struct saved_answer){.kind = SAVED_EXACT,
		                            .text = answer->command,
		                            .folder = answer->cwd,
		                            .profile = answer->profile});
}

/* Only where the answer would change something, and only the first time. */
static bool offers_trust(const struct run *run, const struct answer *answer)
{
	const struct checker *checker = run->checker;
	const struct policy *policy = checker->policy;
	const char *answers = layer_answers_file(run->arena, &checker->roots);
	struct origin refuser;

	if (!answers || !checker->saved->counts || answer->mode != MODE_SMART ||
	    checker->options.has_mode || policy->has_managed_mode ||
	    !policy_takes_saved(policy, "mode", &refuser) || !checker_sandbox_works(checker))
		return false;
	const char *folder = path_parent(run->arena, answers);
	const char *mark = path_join(run->arena, folder, "trust-offered");
	return !layer_file_exists(mark) && file_make_folders(folder, 0700) == 0 &&
	       file_replace(mark, "", 0, 0600) == 0;
}

const char *card_for_command(const struct run *run, const struct answer *answer)
{
	struct card card = card_open(run, "run this command?");
	const char *prefix = answer->prefix_rule;

	add_command(&card, answer);
	buffer_add_text(&card.text, "\nWhy it asks: ");
	reason_add_text(&card.text, &answer->reasons.items[0]);
	buffer_add_char(&card.text, '\n');
	answer_add_reasons(&card.text, answer, diagnostic_wants_colour(run->terminal));
	buffer_printf(&card.text, "\nIt would run with: %s\n", walls_text(run->arena, answer));
	const char *advice = advice_for_question(run->arena, run->checker, answer);
	if (advice)
		buffer_printf(&card.text, "Tip: %s.\n", advice);
	const char *lifetime = chat_lifetime_text(run->checker, answer, false);
	if (lifetime)
		buffer_printf(&card.text, "Note: %s.\n", lifetime);
	if (!answer->can_be_saved)
		return card_show(&card, -1);

	if (answer->profile.filesystem != PROFILE_NONE)
		offer(&card, 'c',
		      "everything for this chat (ask rules and leaving the sandbox still ask)",
		      STORE_CHAT, (struct saved_answer){.kind = SAVED_EVERYTHING});
	offer_exact(&card, answer);
	if (prefix && takes_saved_rules(run, answer))
		offer(&card, 'p',
		      arena_printf(run->arena,
		                   "always everything that starts with this, in this project: %s",
		                   text_visible(run->arena, prefix)),
		      STORE_PROJECT,
		      (struct saved_answer){
			      .kind = SAVED_PREFIX, .text = prefix, .profile = answer->profile});
	if (offers_trust(run, answer))
		offer(&card, 't',
		      "trust this project: auto mode and package installs (offered once)",
		      STORE_PROJECT, (struct saved_answer){.kind = SAVED_PROJECT});
	return card_show(&card, -1);
}

const char *card_for_retry(const struct run *run, const struct answer *answer,
                           const struct retry *retry)
{
	struct card card = card_open(run, "the sandbox stopped it. Retry with more?");

	add_command(&card, answer);
	buffer_printf(&card.text,
	              "\nWhat stopped it: %s\nIt would run again, from the start, with: %s\n",
	              retry->why, walls_text(run->arena, answer));
	if (retry_lasts(run->checker, retry))
		card.choices.items[0].label = "yes, also for the later commands of this chat";
	if (answer->row != ROW_ASK_RULE && answer->row != ROW_INSTALL)
		offer_exact(&card, answer);
	return card_show(&card, -1);
}

bool card_for_website(const void *data, const char *website, int lifeline)
{
	const struct run *run = data;
	struct card card = card_open(run, arena_printf(run->arena, "let the command reach %s?",
	                                               text_visible(run->arena, website)));
	const struct saved_answer saved = {.kind = SAVED_WEBSITE, .text = website};
	struct origin refuser;

	buffer_add_text(&card.text, "No list of the policy names this website.\n");
	if (policy_takes_saved(run->checker->policy, "sandbox.network.allowedDomains", &refuser)) {
		offer(&card, 'c', "this website, for this chat", STORE_CHAT, saved);
		offer(&card, 'a', "always this website, in this project", STORE_PROJECT, saved);
	}
	return card_show(&card, lifeline) != NULL;
}
