#include "analyzer/handlers/names.h"

void start_with_names(struct call *call, const struct argument *words, size_t count,
                      const struct argument *names)
{
	argument_list all = {0};

	for (size_t i = 0; i < count; i++)
		VECTOR_PUSH(call->arena, all, words[i]);
	VECTOR_PUSH(call->arena, all, *names);
	all.items[count].many = true;
	call_start(call, all.items, all.count);
}

static struct argument with_name(struct arena *arena, const struct argument *word, const char *mark,
                                 const struct argument *name)
{
	struct buffer text = {.arena = arena};
	const struct argument unknown = {.many = word->many, .span = word->span};

	VECTOR_EACH(choice, word->choices)
		if (strstr(*choice, mark))
			return unknown;
	if (!word->text || !strstr(word->text, mark))
		return value_is_known(word) ? *word : unknown;
	struct argument result = *name;
	result.many = false;
	result.span = word->span;
	if (text_equal(word->text, mark))
		return result;
	if (!name->text)
		return (struct argument){
			.prefix = arena_strndup(arena, word->text,
		                                (size_t)(strstr(word->text, mark) - word->text)),
			.span = word->span};
	const char *rest = word->text;
	for (const char *at; (at = strstr(rest, mark)); rest = at + strlen(mark)) {
		buffer_printf(&text, "%.*s%s", (int)(at - rest), rest, name->text);
		if (text.length > MAX_TEXT)
			return unknown;
	}
	buffer_add_text(&text, rest);
	result.text = buffer_text(&text);
	return result;
}

static void start_with_one(struct call *call, const struct argument *words, size_t count,
                           const char *mark, const struct argument *name)
{
	argument_list all = {0};

	for (size_t i = 0; i < count; i++) {
		VECTOR_PUSH(call->arena, all, with_name(call->arena, &words[i], mark, name));
		prover_weigh(call->prover, &all.items[i]);
	}
	/* Programs differ on whether the mark counts in the command's own name. */
	if (count && words->text && strstr(words->text, mark))
		call_unproven(call, words->span, REASON_RUNS_CODE,
		              "the program is whatever name %s comes to", call->invocation->name);
	call_start(call, all.items, all.count);
}

void start_for_each_name(struct call *call, const struct argument *words, size_t count,
                         const char *mark, const struct argument *names)
{
	size_t uses = 0;

	for (size_t i = 0; i < count; i++)
		if (words[i].text && strstr(words[i].text, mark))
			uses += text_equal(words[i].text, mark) ? 1 : 2;
	if (uses <= 1 || !names->choices.count) {
		start_with_one(call, words, count, mark, names);
		return;
	}
	for (size_t i = 0; i < names->choices.count && !call->prover->exhausted; i++)
		start_with_one(call, words, count, mark,
		               &(struct argument){.text = names->choices.items[i],
		                                  .traits = names->traits});
}

bool needs_another_pass(struct call *call, size_t revision, size_t pass)
{
	if (revision == call->prover->tree.revision)
		return false;
	if (pass == MAX_PASSES)
		prover_give_up(call->prover, call->invocation->span,
		               "passes over what one program repeats", MAX_PASSES);
	return !call->prover->exhausted;
}
