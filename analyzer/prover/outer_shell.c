#include "analyzer/prover/outer_shell.h"

#include "analyzer/prover/builtins.h"
#include "analyzer/prover/run.h"

static bool defines(const struct prover *prover, const char *name)
{
	const string_list *names = &prover->request->outer_shell.names;

	return name && text_is_one_of(name, names->items, names->count);
}

static bool asks_about_names(const argument_list *words)
{
	static const char *const askers[] = {"type", "which", "whence", "where"};
	const char *option = words->count > 1 ? words->items[1].text : NULL;

	return TEXT_IN(words->items[0].text, askers) ||
	       (text_equal(words->items[0].text, "command") && option &&
	        strcasecmp(option, "-v") == 0);
}

static void check_name(struct call *call, const struct argument *word)
{
	struct prover *prover = call->prover;
	string_list *bypassed = &prover->proof->bypassed;
	const char *name = word->text;

	if (!defines(prover, name))
		return;
	if (prover->request->outer_shell.prefers_programs &&
	    (builtin_find(name) || lookup_finds(prover, name))) {
		if (!text_is_one_of(name, bypassed->items, bypassed->count))
			VECTOR_PUSH(call->arena, *bypassed, name);
		return;
	}
	prover->proof->uses_outer_shell = true;
	call_unproven(call, word->span, REASON_RUNS_CODE,
	              "%s is an alias or a function in your shell", name);
}

void outer_shell_check_call(struct call *call)
{
	const argument_list *words = &call->invocation->arguments;

	/* They are not exported, so what a wrapper starts has none of them. */
	if (!call->request->outer_shell.names.count || call->invocation->wrapper)
		return;
	check_name(call, &words->items[0]);
	for (size_t i = 1; i < words->count && asks_about_names(words); i++)
		check_name(call, &words->items[i]);
}

void outer_shell_check_variable(struct prover *prover, const char *name, struct span span)
{
	if (prover->request->outer_shell.names.count &&
	    defines(prover, arena_printf(prover->arena, "$%s", name)))
		prover_unproven(prover, span, REASON_VARIABLE,
		                "your shell sets $%s, which can change what programs do", name);
}
