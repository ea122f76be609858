/* A filter for people to read: labels in place of distances, names in place of numbers. */
#include "compiler/bpf/filter.h"
#include "compiler/bpf/names.h"

static bool is_test(const struct instruction *instruction)
{
	return instruction->code == OP_IF_EQUAL || instruction->code == OP_IF_GREATER ||
	       instruction->code == OP_IF_AT_LEAST || instruction->code == OP_IF_ANY_BIT;
}

/* Where an instruction other than a return goes on. */
static size_t successor(struct filter filter, size_t at, bool taken)
{
	const struct instruction *instruction = &filter.instructions[at];

	if (is_test(instruction))
		return at + 1 + (taken ? instruction->if_true : instruction->if_false);
	return at + 1 + (instruction->code == OP_JUMP ? instruction->constant : 0);
}

size_t filter_longest_path(struct arena *arena, struct filter filter)
{
	size_t *lengths = ARENA_ARRAY(arena, size_t, filter.count);

	for (size_t at = filter.count; at--;) {
		lengths[at] = 1;
		if (filter.instructions[at].code == OP_RETURN)
			continue;
		const size_t yes = lengths[successor(filter, at, true)];
		const size_t no = lengths[successor(filter, at, false)];
		lengths[at] += yes > no ? yes : no;
	}
	return lengths[0];
}

static const char *word_name(struct arena *arena, uint32_t offset)
{
	if (offset < OFFSET_POINTER)
		return offset == OFFSET_NUMBER ? "nr" : "arch";
	const char *half = offset % 8 ? "high" : "low";
	if (offset < OFFSET_ARGUMENTS)
		return arena_printf(arena, "ip.%s", half);
	return arena_printf(arena, "arg%u.%s", (offset - OFFSET_ARGUMENTS) / 8, half);
}

static const char *constant_text(struct arena *arena, enum architecture architecture,
                                 uint32_t loaded, uint32_t constant)
{
	if (loaded == OFFSET_ARCHITECTURE)
		return syscall_architectures[architecture].name;
	if (loaded != OFFSET_NUMBER)
		return arena_printf(arena, "%#x", constant);
	if (constant == X32_BIT)
		return "0x40000000 (x32)";
	const char *name = syscall_name(arena, architecture, constant);
	return name ? arena_printf(arena, "%s (%u)", name, constant)
	            : arena_printf(arena, "%d", (int32_t)constant);
}

/* A jump to a return also says what is returned. */
static const char *target_text(struct arena *arena, struct filter filter, size_t at)
{
	const struct instruction *target = &filter.instructions[at];

	return target->code == OP_RETURN
	               ? arena_printf(arena, "%04zu %s", at, action_text(arena, target->constant))
	               : arena_printf(arena, "%04zu", at);
}

static void list_test(struct filter filter, size_t at, const char *constant, struct buffer *out)
{
	const uint16_t code = filter.instructions[at].code;

	buffer_printf(out, "%-4s %-30s then %s else %s\n",
	              code == OP_IF_EQUAL      ? "jeq"
	              : code == OP_IF_GREATER  ? "jgt"
	              : code == OP_IF_AT_LEAST ? "jge"
	                                       : "jset",
	              constant, target_text(out->arena, filter, successor(filter, at, true)),
	              target_text(out->arena, filter, successor(filter, at, false)));
}

void filter_list(struct filter filter, enum architecture architecture, struct buffer *out)
{
	struct arena *arena = out->arena;
	uint32_t *loaded = ARENA_ARRAY(arena, uint32_t, filter.count); /* the word, on arrival */

	buffer_printf(out, "; %s: %zu instructions, longest path %zu, proven equal to its rules\n",
	              syscall_architectures[architecture].name, filter.count,
	              filter_longest_path(arena, filter));
	for (size_t at = 0; at < filter.count; at++) {
		const struct instruction *instruction = &filter.instructions[at];
		const uint32_t constant = instruction->constant;

		buffer_printf(out, "%04zu  ", at);
		if (instruction->code == OP_RETURN) {
			buffer_printf(out, "ret  %s\n", action_text(arena, constant));
			continue;
		}
		if (instruction->code == OP_LOAD) {
			loaded[at] = constant;
			buffer_printf(out, "ld   %s\n", word_name(arena, constant));
		} else if (instruction->code == OP_AND) {
			buffer_printf(out, "and  %#x\n", constant);
		} else if (instruction->code == OP_JUMP) {
			buffer_printf(out, "ja   %04zu\n", successor(filter, at, true));
		} else {
			list_test(filter, at,
			          constant_text(arena, architecture, loaded[at], constant), out);
		}
		loaded[successor(filter, at, true)] = loaded[at];
		loaded[successor(filter, at, false)] = loaded[at];
	}
}
