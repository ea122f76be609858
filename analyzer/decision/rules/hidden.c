/* Commands that the prover didn't follow: `su -c 'a; b'`, `wrapper b`, `system("b")`. Guesswork. */
#include "analyzer/catalogue/traits.h"
#include "analyzer/decision/evaluation.h"

enum hiding hidden_command_in(struct evaluation *eval, const struct invocation *const *at)
{
	const struct proof *proof = eval->proof;
	const struct invocation *command = *at;
	const unsigned reasons = evaluation_reason_bits(eval, command);
	const bool followed = at + 1 < proof->invocations.items + proof->invocations.count &&
	                      at[1]->wrapper == command && !(reasons & REASON_BIT(OPTION));

	if (reasons && traits_has(eval->request->catalogue, command->name, PROGRAM_LAUNCHER))
		return followed ? HIDES_NOTHING : HIDES_A_COMMAND;
	if (reasons & (REASON_BIT(PROGRAM) | REASON_BIT(RUNS_CODE)))
		return MAY_HIDE_A_COMMAND;
	/* rebase --exec, submodule foreach, -c core.pager=… */
	return invocation_is_named(command, "git") &&
	                       reasons & (REASON_BIT(OPTION) | REASON_BIT(GIT_CONFIG))
	               ? MAY_HIDE_A_COMMAND
	               : HIDES_NOTHING;
}

piece_list hidden_commands_split(struct arena *arena, const char *text, bool is_shell)
{
	const char *const ends = is_shell ? ";&|()`\n" : ";&|()`\n'\"=![]{}";
	piece_list pieces = {0};
	argument_list piece = {0};

	if (!strpbrk(text, " \t;&|(`\n"))
		return pieces;
	for (const char *at = text;; at++) {
		struct buffer word = {.arena = arena};
		for (; *at && !strchr(ends, *at) && !strchr(" \t", *at); at++)
			if (!strchr("'\"\\", *at))
				buffer_add_char(&word, *at);
		const bool known = !is_shell || !word.length || !strchr(buffer_text(&word), '$');
		if (word.length)
			VECTOR_PUSH(arena, piece,
			            (struct argument){.text = known ? buffer_text(&word) : NULL});
		if (piece.count && (!*at || strchr(ends, *at))) {
			VECTOR_PUSH(arena, pieces, piece);
			piece = (argument_list){0};
		}
		if (!*at)
			return pieces;
	}
}
