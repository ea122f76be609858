/* The public interface: arenas and unwinding stay behind it. */
#include "cmdcheck/library/cmdcheck.h"

#include "analyzer/decision/polrun_flags.h"
#include "analyzer/decision/saved/choices.h"
#include "base/version.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MEMORY_LIMIT = 512 << 20, JSON_ROOM = 2048 };

struct cmdcheck {
	struct arena settings_arena, policy_arena;
	const char *const *settings; /* during cmdcheck_open() */
	struct checker_options options;
	const char *wrong_setting, *messages;
	const struct checker *checker;
	enum walls walls; /* outlasts a reload */
};

struct cmdcheck_answer {
	struct arena arena;
	const struct checker *checker;
	struct question question;
	const struct answer *answer;
	string_list polrun;
	choice_list choices; /* these two are made when they are first wanted */
};

struct saving {
	struct cmdcheck_answer *answer;
	const char *name, *problem;
};

struct rendering {
	struct buffer out;
	const struct answer *answer;
	const char *id;
	bool json, colour;
};

const char *cmdcheck_version(void)
{
	return CMDCHECK_VERSION;
}

static void take_settings(void *data)
{
	struct cmdcheck *self = data;
	struct arena *arena = &self->settings_arena;

	for (const char *const *at = self->settings; at && *at && !self->wrong_setting; at += 2) {
		const char *problem =
			checker_option_set(arena, &self->options, at[0], at[1] ? at[1] : "");
		if (problem)
			self->wrong_setting =
				arena_printf(arena, "cmdcheck: %s\n", text_visible(arena, problem));
		if (problem)
			return;
	}
}

static void read_policy(void *data)
{
	struct cmdcheck *self = data;
	struct buffer messages = {.arena = &self->policy_arena};
	const struct checker *checker = checker_open(messages.arena, &self->options, &messages);

	self->messages = buffer_text(&messages);
	self->checker = checker;
	if (checker && self->walls != WALLS_BROKEN)
		atomic_store(checker->probe, self->walls);
}

int cmdcheck_reload(struct cmdcheck *checker)
{
	if (!checker)
		return 0;
	if (checker->checker)
		checker->walls = atomic_load(checker->checker->probe);
	arena_free(&checker->policy_arena);
	checker->checker = NULL;
	checker->messages =
		checker->wrong_setting ? checker->wrong_setting : "cmdcheck: out of memory\n";
	if (!checker->wrong_setting)
		arena_try(&checker->policy_arena, read_policy, checker);
	return cmdcheck_is_ready(checker);
}

struct cmdcheck *cmdcheck_open(const char *const *settings)
{
	struct cmdcheck *checker = calloc(1, sizeof *checker);

	if (!checker)
		return NULL;
	checker->settings = settings;
	checker->policy_arena.limit = MEMORY_LIMIT;
	if (!arena_try(&checker->settings_arena, take_settings, checker)) {
		cmdcheck_close(checker);
		return NULL;
	}
	cmdcheck_reload(checker);
	return checker;
}

int cmdcheck_is_ready(const struct cmdcheck *checker)
{
	return checker && checker->checker;
}

const char *cmdcheck_messages(const struct cmdcheck *checker)
{
	return checker ? checker->messages : "cmdcheck: out of memory\n";
}

void cmdcheck_close(struct cmdcheck *checker)
{
	if (!checker)
		return;
	arena_free(&checker->policy_arena);
	arena_free(&checker->settings_arena);
	free(checker);
}

static void judge(void *data)
{
	struct cmdcheck_answer *self = data;

	self->answer = checker_answer(&self->arena, self->checker, &self->question);
}

struct cmdcheck_answer *cmdcheck_check(const struct cmdcheck *checker, const char *command,
                                       size_t length, const char *cwd)
{
	const struct question question = {.command = command, .length = length, .cwd = cwd};
	struct cmdcheck_answer *answer =
		cmdcheck_is_ready(checker) && command ? malloc(sizeof *answer) : NULL;

	if (!answer)
		return NULL;
	*answer = (struct cmdcheck_answer){
		.arena.limit = MEMORY_LIMIT, .checker = checker->checker, .question = question};
	if (arena_try(&answer->arena, judge, answer))
		return answer;
	cmdcheck_answer_free(answer);
	return NULL;
}

enum cmdcheck_decision cmdcheck_answer_decision(const struct cmdcheck_answer *answer)
{
	static const enum cmdcheck_decision decisions[] = {
		[DECISION_ALLOW] = CMDCHECK_ALLOW,
		[DECISION_ASK] = CMDCHECK_ASK,
		[DECISION_DENY] = CMDCHECK_DENY,
		[DECISION_SANDBOX] = CMDCHECK_SANDBOX,
	};

	return answer ? decisions[answer->answer->decision] : CMDCHECK_DENY;
}

enum cmdcheck_verdict cmdcheck_answer_verdict(const struct cmdcheck_answer *answer)
{
	static const enum cmdcheck_verdict verdicts[] = {
		[VERDICT_READ_ONLY] = CMDCHECK_READ_ONLY,
		[VERDICT_CONFINED] = CMDCHECK_CONFINED,
		[VERDICT_UNPROVEN] = CMDCHECK_UNPROVEN,
	};

	return answer ? verdicts[answer->answer->proof->verdict] : CMDCHECK_UNPROVEN;
}

static void render(void *data)
{
	struct rendering *rendering = data;

	rendering->out.bytes = arena_alloc(rendering->out.arena, JSON_ROOM, 1);
	rendering->out.capacity = JSON_ROOM;
	if (rendering->json)
		answer_add_json(&rendering->out, rendering->answer, rendering->id);
	else
		answer_add_text(&rendering->out, rendering->answer, rendering->colour);
}

static const char *rendered(struct cmdcheck_answer *answer, struct rendering rendering)
{
	if (!answer)
		return NULL;
	rendering.out.arena = &answer->arena;
	rendering.answer = answer->answer;
	return arena_try(&answer->arena, render, &rendering) ? buffer_text(&rendering.out) : NULL;
}

const char *cmdcheck_answer_json(struct cmdcheck_answer *answer, const char *id)
{
	return rendered(answer, (struct rendering){.json = true, .id = id});
}

const char *cmdcheck_answer_text(struct cmdcheck_answer *answer, int colour)
{
	return rendered(answer, (struct rendering){.colour = colour != 0});
}

const char *cmdcheck_answer_policy_hash(const struct cmdcheck_answer *answer)
{
	return answer ? answer->checker->policy_hash : NULL;
}

static void list_polrun(void *data)
{
	struct cmdcheck_answer *self = data;
	string_list words = polrun_flags_for_host(&self->arena, self->answer);

	if (words.count)
		VECTOR_PUSH(&self->arena, words, NULL);
	self->polrun = words;
}

const char *const *cmdcheck_answer_polrun(struct cmdcheck_answer *answer)
{
	if (answer && !answer->polrun.count)
		arena_try(&answer->arena, list_polrun, answer);
	return answer && answer->polrun.count ? answer->polrun.items : NULL;
}

static void list_choices(void *data)
{
	struct cmdcheck_answer *self = data;

	if (!self->choices.count)
		self->choices = choices_for_command(&self->arena, self->answer);
}

const char *cmdcheck_answer_choice(struct cmdcheck_answer *answer, size_t index, const char **label)
{
	if (!answer || !arena_try(&answer->arena, list_choices, answer) ||
	    index >= answer->choices.count)
		return NULL;
	if (label)
		*label = answer->choices.items[index].label;
	return answer->choices.items[index].name;
}

static void save(void *data)
{
	struct saving *saving = data;
	struct cmdcheck_answer *self = saving->answer;

	list_choices(self);
	const struct choice *choice = choice_find(&self->choices, saving->name);
	saving->problem = choice ? choice_save(&self->arena, self->checker, choice)
	                         : "that is not one of the answer's choices";
}

const char *cmdcheck_answer_save(struct cmdcheck_answer *answer, const char *choice)
{
	struct saving saving = {answer, choice ? choice : "", NULL};

	if (!answer)
		return "there is no answer";
	return arena_try(&answer->arena, save, &saving) ? saving.problem : "out of memory";
}

void cmdcheck_answer_free(struct cmdcheck_answer *answer)
{
	if (answer)
		arena_free(&answer->arena);
	free(answer);
}
