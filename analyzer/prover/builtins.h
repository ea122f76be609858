/* The commands that a shell carries out itself. */
#pragma once

#include "analyzer/prover/run.h"

typedef void builtin_function(struct call *call);

struct builtin {
	const char *name;
	builtin_function *run;
	bool is_also_program;
};

const struct builtin *builtin_find(const char *name);

builtin_function builtin_cd, builtin_pwd;      /* builtin_folder.c */
builtin_function builtin_echo, builtin_printf; /* builtin_print.c */
builtin_function builtin_export, builtin_local, builtin_unset, builtin_read, builtin_set,
	builtin_shift;         /* builtin_variable.c */
builtin_function builtin_test; /* condition.c */

/* The words after the name. */
static inline const struct argument *builtin_words(const struct call *call)
{
	return call->invocation->arguments.items + 1;
}

static inline size_t builtin_word_count(const struct call *call)
{
	return call->invocation->arguments.count - 1;
}

static inline void builtin_is_silent(struct call *call)
{
	call->output = stream_from("");
	call->ignores_input = true;
}

void builtin_refuse_word(struct call *call, const struct argument *word);
