/* Small readings of a proof, and the making of grounds. */
#include "analyzer/decision/trial.h"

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

struct ground ground_new(const struct trial *trial, const char *code, struct span span,
                         const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *message =
		strchr(format, '%') ? arena_vprintf(trial->arena, format, values) : format;
	va_end(values);
	return (struct ground){.code = code, .message = message, .span = span};
}

struct ground ground_of_reason(const struct reason *reason)
{
	struct ground ground = {.code = reason_name(reason->code),
	                        .message = reason->message,
	                        .span = reason->span};

	if (reason->rule) {
		ground.rule = reason->rule->written;
		ground.origin = reason->rule->origin;
	}
	return ground;
}

struct ground ground_by_setting(const struct trial *trial, struct ground ground, const char *key,
                                const char *value)
{
	struct buffer rule = {.arena = trial->arena};

	buffer_add_text(&rule, key);
	buffer_add_text(&rule, ": ");
	buffer_add_text(&rule, value);
	ground.rule = buffer_text(&rule);
	ground.origin = policy_origin(trial->policy, key);
	return ground;
}

struct span whole_span(const struct trial *trial)
{
	return (struct span){0, (uint32_t)trial->question->length};
}

const char *folder_to_start_in(struct arena *arena, const char *folder, const char *cwd)
{
	char real[PATH_MAX];

	/* The kernel, not the text, decides where ".." leads when a process is started there. */
	const char *joined = *cwd == '/' ? cwd : path_join(arena, folder, cwd);
	if (strstr(joined, "..") && realpath(joined, real))
		return arena_strdup(arena, real);
	return path_clean(arena, "/", joined);
}

const char *shown_path(const struct trial *trial, const char *path)
{
	const char *workspace = trial->checker->roots.workspace;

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

unsigned reasons_of(struct trial *trial, const struct invocation *invocation)
{
	if (trial->proof->reasons.count == 0)
		return 0;
	if (!trial->reasons) {
		size_t size = 4;
		while (size < trial->proof->reasons.count * 2)
			size *= 2;
		trial->reasons = ARENA_NEW(trial->arena, struct reason_index);
		*trial->reasons = (struct reason_index){
			size - 1, ARENA_ARRAY(trial->arena, struct reason_slot, size)};
		VECTOR_EACH(reason, trial->proof->reasons) {
			struct reason_slot *slot = slot_of(trial->reasons, reason->by);
			slot->invocation = reason->by;
			slot->codes |= 1U << reason->code;
		}
	}
	return slot_of(trial->reasons, invocation)->codes;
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
		return level >= APPROVE_CONFINED;
	default:
		return false;
	}
}

const char *word_at(const struct invocation *invocation, size_t index)
{
	const char *text = index < invocation->arguments.count
	                           ? invocation->arguments.items[index].text
	                           : NULL;

	return text ? text : "";
}

bool is_named(const struct invocation *invocation, const char *name)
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

	if (!is_named(invocation, "git"))
		return 0;
	for (size_t i = 1; *word_at(invocation, i); i++) {
		if (*word_at(invocation, i) != '-')
			return i;
		i += TEXT_IN(word_at(invocation, i), with_value);
	}
	return 0;
}

const char *git_subcommand(const struct invocation *invocation)
{
	const size_t index = git_subcommand_index(invocation);

	return index ? word_at(invocation, index) : "";
}
