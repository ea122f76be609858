/*
 * A host in C: prints the decision for each command given as an argument. Where the decision is
 * `ask`, it lists the choices, reads one from standard input and saves it.
 */
#include <cmdcheck.h>

#include <stdio.h>
#include <string.h>

/* Returns whether the person chose one of the ways to say yes. */
static int show_card(struct cmdcheck_answer *answer)
{
	const char *name, *label;
	char typed[32];

	for (size_t i = 0; (name = cmdcheck_answer_choice(answer, i, &label)); i++)
		printf("  %-7s %s\n", name, label);
	return scanf("%31s", typed) == 1 && !cmdcheck_answer_save(answer, typed);
}

static void show_launch(struct cmdcheck_answer *answer)
{
	const char *const *words = cmdcheck_answer_polrun(answer);

	if (words)
		printf("  start %s under the policy %.8s\n", words[0],
		       cmdcheck_answer_policy_hash(answer));
}

int main(int argc, char **argv)
{
	static const char *const settings[] = {"mode", "smart", NULL};
	static const char *const names[] = {[CMDCHECK_ALLOW] = "allow",
	                                    [CMDCHECK_ASK] = "ask",
	                                    [CMDCHECK_DENY] = "deny",
	                                    [CMDCHECK_SANDBOX] = "sandbox"};
	struct cmdcheck *checker = cmdcheck_open(settings);
	int ready = cmdcheck_is_ready(checker);

	for (int i = 1; ready && i < argc; i++) {
		struct cmdcheck_answer *answer =
			cmdcheck_check(checker, argv[i], strlen(argv[i]), NULL);
		const enum cmdcheck_decision decision = cmdcheck_answer_decision(answer);
		printf("%s: %s\n", names[decision], argv[i]);
		const int answered = decision == CMDCHECK_ASK && show_card(answer);
		if (answered || decision == CMDCHECK_ALLOW || decision == CMDCHECK_SANDBOX)
			show_launch(answer);
		cmdcheck_answer_free(answer);
		if (answered)
			ready = cmdcheck_reload(checker);
	}
	fputs(cmdcheck_messages(checker), stderr);
	cmdcheck_close(checker);
	return !ready;
}
