/* Small questions about a proof, and constructors for the reasons of a decision. */
#include "analyzer/decision/evaluation.h"

#include <limits.h>
#include <stdlib.h>

/* A hash table from a command to its reasons, so that a long line costs linear time. */
struct reason_index {
	size_t mask;
	struct reason_slot {
		const struct invocation *invocation;
		unsigned codes;
	} * slots;
};

struct decision_reason reason_new(const struct evaluation *eval, const char *code, struct span span,
                                  const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *message =
		strchr(format, '%') ? arena_vprintf(eval->arena, format, values) : format;
	va_end(values);
	return (struct decision_reason){.code = code, .message = message, .span = span};
}

struct decision_reason reason_from_proof(const struct reason *unproven)
{
	struct decision_reason reason = {.code = reason_name(unproven->code),
	                                 .message = unproven->message,
	                                 .span = unproven->span};

	if (unproven->rule) {
		reason.rule = unproven->rule->written;
		reason.origin = unproven->rule->origin;
	}
	return reason;
}

struct decision_reason reason_to_show(struct arena *arena, const struct reason *unproven)
{
	struct decision_reason reason = reason_from_proof(unproven);

	if (unproven->code == REASON_NETWORK)
		reason.message = url_without_login(arena, reason.message);
	return reason;
}

struct decision_reason reason_of_edit(const struct evaluation *eval, const struct effect *effect)
{
	return reason_new(eval, "edits", effect->span, "it %s %s",
	                  effect->kind == EFFECT_CREATE ? "creates" : "changes",
	                  evaluation_shown_path(eval, effect->path));
}

struct decision_reason reason_with_setting(const struct evaluation *eval,
                                           struct decision_reason reason, const char *key,
                                           const char *value)
{
	struct buffer rule = {.arena = eval->arena};

	buffer_add_text(&rule, key);
	buffer_add_text(&rule, ": ");
	buffer_add_text(&rule, value);
	reason.rule = buffer_text(&rule);
	reason.origin = policy_origin(eval->policy, key);
	return reason;
}

struct span evaluation_whole_span(const struct evaluation *eval)
{
	return (struct span){0, (uint32_t)eval->question->length};
}

const char *path_to_start_in(struct arena *arena, const char *folder, const char *cwd)
{
	char real[PATH_MAX];

	/* The kernel, not the text, decides where ".." leads when a process is started there. */
	const char *joined = *cwd == '/' ? cwd : path_join(arena, folder, cwd);
	if (strstr(joined, "..") && realpath(joined, real))
		return arena_strdup(arena, real);
	return path_clean(arena, "/", joined);
}

const char *evaluation_shown_path(const struct evaluation *eval, const char *path)
{
	const char *workspace = eval->checker->roots.workspace;

	if (!path)
		return "a path that isn't known";
	if (!path_is_within(path, workspace) || text_equal(path, workspace))
		return path;
	return path + strlen(workspace) + 1;
}

static struct reason_slot *slot_of(const struct reason_index *index,
                                   const struct invocation *invocation)
{
	size_t at = (size_t)(((uint64_t)(uintptr_t)invocation * 0x9e3779b97f4a7c15U) >> 32);

	while (index->slots[at & index->mask].codes &&
	       index->slots[at & index->mask].invocation != invocation)
		at++;
	return &index->slots[at & index->mask];
}

unsigned evaluation_reason_bits(struct evaluation *eval, const struct invocation *invocation)
{
	if (eval->proof->reasons.count == 0)
		return 0;
	if (!eval->reasons) {
		size_t size = 4;
		while (size < eval->proof->reasons.count * 2)
			size *= 2;
		eval->reasons = ARENA_NEW(eval->arena, struct reason_index);
		*eval->reasons = (struct reason_index){
			size - 1, ARENA_ARRAY(eval->arena, struct reason_slot, size)};
		VECTOR_EACH(reason, eval->proof->reasons) {
			struct reason_slot *slot = slot_of(eval->reasons, reason->by);
			slot->invocation = reason->by;
			slot->codes |= 1U << reason->code;
		}
	}
	return slot_of(eval->reasons, invocation)->codes;
}

bool effect_changes(const struct effect *effect)
{
	return effect->kind == EFFECT_CREATE || effect->kind == EFFECT_WRITE ||
	       effect->kind == EFFECT_DELETE;
}

bool effect_is_approved(const struct effect *effect, enum approval level)
{
	switch (effect->kind) {
	case EFFECT_INSPECT:
	case EFFECT_LIST:
	case EFFECT_READ:
		return level >= APPROVE_READ_ONLY;
	case EFFECT_CREATE:
		return level >= APPROVE_CREATE;
	case EFFECT_WRITE:
		return level >= (invocation_is_named(effect->by, "touch") ? APPROVE_TOUCH
		                                                          : APPROVE_CONFINED);
	default:
		return false;
	}
}

const char *invocation_word(const struct invocation *invocation, size_t index)
{
	const char *text = index < invocation->arguments.count
	                           ? invocation->arguments.items[index].text
	                           : NULL;

	return text ? text : "";
}

bool invocation_is_named(const struct invocation *invocation, const char *name)
{
	return invocation && invocation->name && text_equal(invocation->name, name);
}

size_t git_subcommand_index(const struct invocation *invocation)
{
	static const char *const with_value[] = {"-C",
	                                         "-c",
	                                         "--git-dir",
	                                         "--work-tree",
	                                         "--namespace",
	                                         "--config-env",
	                                         "--super-prefix",
	                                         "--attr-source",
	                                         "--shallow-file"};

	if (!invocation_is_named(invocation, "git"))
		return 0;
	for (size_t i = 1; *invocation_word(invocation, i); i++) {
		if (*invocation_word(invocation, i) != '-')
			return i;
		i += TEXT_IN(invocation_word(invocation, i), with_value);
	}
	return 0;
}

const char *git_subcommand(const struct invocation *invocation)
{
	const size_t index = git_subcommand_index(invocation);

	return index ? invocation_word(invocation, index) : "";
}
