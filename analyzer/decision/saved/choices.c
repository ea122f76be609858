#include "analyzer/decision/saved/choices.h"

#include "analyzer/decision/saved/automatic.h"

static const struct choice kinds[] = {
#define X(id, text, letter) {.kind = CHOICE_##id, .name = (text), .key = (letter)},
	CHOICE_KINDS(X)
#undef X
};

struct offers {
	struct arena *arena;
	const struct checker *checker;
	choice_list list;
};

static struct choice *add(struct offers *offers, enum choice_kind kind, const char *label)
{
	struct choice choice = kinds[kind];

	choice.label = label;
	choice.store = kind == CHOICE_CHAT ? STORE_CHAT : STORE_PROJECT;
	VECTOR_PUSH(offers->arena, offers->list, choice);
	return &offers->list.items[offers->list.count - 1];
}

static void offer(struct offers *offers, enum choice_kind kind, const char *label,
                  struct saved_answer saved)
{
	const struct checker *checker = offers->checker;

	if (!checker->saved->counts ||
	    !(kind == CHOICE_CHAT ? checker->options.chat : checker->roots.workspace))
		return;
	struct choice *choice = add(offers, kind, label);
	VECTOR_PUSH(offers->arena, choice->saves, saved);
}

static bool takes_saved_rules(const struct answer *answer)
{
	const struct policy *policy = answer->checker->policy;

	return answer->mode > MODE_MANUAL &&
	       !(policy->has_managed_mode && policy->managed_mode <= MODE_MANUAL);
}

static void offer_exact(struct offers *offers, const struct answer *answer)
{
	if (answer->commands_known && takes_saved_rules(answer))
		offer(offers, CHOICE_EXACT, "always exactly this, in this folder",
		      (struct saved_answer){.kind = SAVED_EXACT,
		                            .text = answer->command,
		                            .folder = answer->cwd,
		                            .profile = answer->profile});
}

static void offer_prefix(struct offers *offers, const struct answer *answer)
{
	if (answer->prefix_rule && takes_saved_rules(answer))
		offer(offers, CHOICE_PREFIX,
		      arena_printf(offers->arena,
		                   "always everything that starts with this, in this project: %s",
		                   text_visible(offers->arena, answer->prefix_rule)),
		      (struct saved_answer){.kind = SAVED_PREFIX,
		                            .text = answer->prefix_rule,
		                            .profile = answer->profile});
}

/* The policy with that answer; NULL if a flag, a managed layer or the machine rules auto out. */
static const struct policy *lifted_by(const struct offers *offers, const struct saved_answer *saved)
{
	const struct checker *checker = offers->checker;
	struct buffer messages = {.arena = offers->arena};

	if (checker->options.has_mode || checker->policy->mode >= MODE_AUTO ||
	    !checker_sandbox_works(checker))
		return NULL;
	const struct policy *policy =
		automatic_apply(offers->arena, checker->policy, saved, &messages);
	return policy && policy->mode == MODE_AUTO &&
	                       !(policy->has_managed_mode && policy->managed_mode < MODE_AUTO)
	               ? policy
	               : NULL;
}

/* Only where it would have spared this very question. */
static void offer_auto(struct offers *offers, const struct answer *answer)
{
	struct checker *lifted = ARENA_NEW(offers->arena, struct checker);
	const struct saved_answer saved = {.kind = SAVED_AUTO,
	                                   .text = policy_mode_names[offers->checker->policy->mode],
	                                   .origin.file = "this answer"};

	*lifted = *offers->checker;
	lifted->policy = lifted_by(offers, &saved);
	if (!lifted->policy)
		return;
	const struct question question = {answer->command, answer->length, .cwd = answer->cwd};
	const enum decision decision = checker_answer(offers->arena, lifted, &question)->decision;
	if (decision == DECISION_ALLOW || decision == DECISION_SANDBOX)
		offer(offers, CHOICE_AUTO, "automatic in the sandbox for this folder from now on",
		      saved);
}

static void offer_trust(struct offers *offers)
{
	const struct saved_answer saved = {
		.kind = SAVED_PROJECT, .text = "", .origin.file = "this answer"};
	const struct policy *lifted = lifted_by(offers, &saved);

	if (lifted && lifted->commands.package_installs && !lifted->commands.offline)
		offer(offers, CHOICE_TRUST, "trust this project: auto mode and package installs",
		      saved);
}

static const char *once_label(const struct answer *answer)
{
	VECTOR_EACH(reason, answer->reasons)
		if (text_equal(reason->code, "git-leaves-out"))
			return "yes, once, without the files that hold secrets";
	return "yes, once";
}

choice_list choices_for_command(struct arena *arena, const struct answer *answer)
{
	struct offers offers = {arena, answer->checker, {0}};

	if (answer->decision != DECISION_ASK)
		return offers.list;
	add(&offers, CHOICE_ONCE, once_label(answer));
	if (!answer->can_be_saved)
		return offers.list;
	if (answer->profile.filesystem != PROFILE_NONE)
		offer(&offers, CHOICE_CHAT,
		      "everything for this chat (ask rules and leaving the sandbox still ask)",
		      (struct saved_answer){.kind = SAVED_EVERYTHING});
	offer_exact(&offers, answer);
	offer_prefix(&offers, answer);
	offer_auto(&offers, answer);
	offer_trust(&offers);
	return offers.list;
}

choice_list choices_for_retry(struct arena *arena, const struct answer *wider,
                              const grant_list *lasting)
{
	struct offers offers = {arena, wider->checker, {0}};

	if (lasting->count) {
		struct choice *yes =
			add(&offers, CHOICE_CHAT, "yes, also for the later commands of this chat");
		yes->key = 'y';
		VECTOR_EACH(grant, *lasting)
			VECTOR_PUSH(arena, yes->saves, saved_of_grant(arena, *grant));
	}
	add(&offers, CHOICE_ONCE, "yes, once")->key = lasting->count ? 'o' : 'y';
	if (wider->row != ROW_ASK_RULE && wider->row != ROW_INSTALL)
		offer_exact(&offers, wider);
	return offers.list;
}

choice_list choices_for_website(struct arena *arena, const struct checker *checker,
                                const char *website)
{
	const struct saved_answer saved = {.kind = SAVED_WEBSITE, .text = website};
	struct offers offers = {arena, checker, {0}};
	struct origin refuser;

	add(&offers, CHOICE_ONCE, "yes, once");
	if (policy_takes_saved(checker->policy, "sandbox.network.allowedDomains", &refuser)) {
		offer(&offers, CHOICE_CHAT, "this website, for this chat", saved);
		offer(&offers, CHOICE_EXACT, "always this website, in this project", saved);
	}
	return offers.list;
}

const struct choice *choice_find(const choice_list *choices, const char *name)
{
	VECTOR_EACH(choice, *choices)
		if (text_equal(choice->name, name))
			return choice;
	return NULL;
}

const char *choice_save(struct arena *arena, const struct checker *checker,
                        const struct choice *choice)
{
	const char *problem = NULL;

	VECTOR_EACH(saved, choice->saves)
		if (!problem)
			problem = saved_add(arena, checker, choice->store, *saved);
	return problem;
}
