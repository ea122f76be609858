/* Syscall rules in either language. Whatever is read without error compiles to an equal filter. */
#include "compiler/bpf/filter.h"
#include "compiler/bpf/meaning.h"
#include "compiler/bpf/reading.h"
#include "tests/fuzz/fuzz.h"

struct input {
	struct arena arena;
	struct document document;
};

static void read_and_prove(void *data)
{
	struct input *input = data;
	struct arena *arena = &input->arena;
	struct buffer messages = {.arena = arena};
	struct rule_reader reader = {.arena = arena,
	                             .architecture = input->document.length % ARCH_COUNT,
	                             .report.messages = &messages};
	struct ruleset ruleset = {.architecture = reader.architecture};
	const struct node *root = document_parse(arena, &input->document, &messages);
	struct filter filter;

	if (!root)
		return;
	(node_find(root, "defaultAction") ? reader_oci_profile : reader_syscall_settings)(&reader,
	                                                                                  root);
	FUZZ_REQUIRE(!strchr(buffer_text(&messages), '\033'));
	ruleset_add(arena, &ruleset, reader.group);
	if (reader.report.errors || filter_compile(arena, &ruleset, &filter))
		return;
	const char *problem = filter_prove(arena, &ruleset, filter);
	FUZZ_REQUIRE(!problem || text_equal(problem, MEANING_TOO_COMPLEX));
	filter_list(filter, ruleset.architecture, &messages);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct input input = {.arena.limit = 32 << 20};
	const char *text = fuzz_text(&input.arena, data, size);

	input.document = (struct document){"rules", text, strlen(text)};
	arena_try(&input.arena, read_and_prove, &input);
	arena_free(&input.arena);
	return 0;
}
