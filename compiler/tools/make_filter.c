/*
 * make-filter RULES NAME: compiles and proves a file of syscall rules at build time, and writes
 * them as C: `const struct filter NAME[ARCH_COUNT]`. The built-in rules are not added.
 */
#include "base/file.h"
#include "compiler/bpf/filter.h"
#include "compiler/bpf/reading.h"

#include <stdio.h>
#include <unistd.h>

static bool add_filter(const struct node *rules, enum architecture architecture, struct buffer *out,
                       struct buffer *messages)
{
	struct arena *arena = out->arena;
	struct rule_reader reader = {
		.arena = arena, .architecture = architecture, .report.messages = messages};
	struct ruleset ruleset = {.architecture = architecture};
	struct filter filter;

	reader_syscall_settings(&reader, rules);
	if (reader.report.errors)
		return false;
	ruleset_add(arena, &ruleset, reader.group);
	const char *problem = filter_compile(arena, &ruleset, &filter);
	if (problem || (problem = filter_prove(arena, &ruleset, filter))) {
		buffer_printf(messages, "error: %s\n", problem);
		return false;
	}
	buffer_add_text(out, "\t{(struct instruction[]){\n");
	for (const struct instruction *at = filter.instructions;
	     at < filter.instructions + filter.count; at++)
		buffer_printf(out, "\t\t{%#x, %u, %u, %#x},\n", at->code, at->if_true, at->if_false,
		              at->constant);
	buffer_printf(out, "\t}, %zu},\n", filter.count);
	return true;
}

static bool write_filters(const char *path, const char *name, struct buffer *messages)
{
	struct buffer text = {.arena = messages->arena}, out = {.arena = messages->arena};
	const int error = file_read(path, DOCUMENT_MAX_BYTES, &text);

	if (error) {
		buffer_printf(messages, "%s: %s\n", path, strerror(error));
		return false;
	}
	struct document document = {path, buffer_text(&text), text.length};
	const struct node *rules = document_parse(out.arena, &document, messages);

	buffer_printf(&out, "#include \"policy/rules/bundle.h\"\nconst struct filter %s[] = {\n",
	              name);
	for (enum architecture architecture = 0; architecture < ARCH_COUNT; architecture++)
		if (!rules || !add_filter(rules, architecture, &out, messages))
			return false;
	buffer_add_text(&out, "};\n");
	return !file_write_all(STDOUT_FILENO, out.bytes, out.length);
}

int main(int count, char **words)
{
	struct arena arena = {0};
	struct buffer messages = {.arena = &arena};
	const bool written = count == 3 && write_filters(words[1], words[2], &messages);

	fputs(count == 3 ? buffer_text(&messages) : "usage: make-filter RULES NAME\n", stderr);
	arena_free(&arena);
	return !written;
}
