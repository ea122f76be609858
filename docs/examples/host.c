/* A host in C: prints the decision for each command given as an argument. */
#include <cmdcheck.h>

#include <stdio.h>
#include <string.h>

int main(int argc, char **argv)
{
	static const char *const settings[] = {"mode", "smart", NULL};
	static const char *const names[] = {[CMDCHECK_ALLOW] = "allow",
	                                    [CMDCHECK_ASK] = "ask",
	                                    [CMDCHECK_DENY] = "deny",
	                                    [CMDCHECK_SANDBOX] = "sandbox"};
	struct cmdcheck *checker = cmdcheck_open(settings);
	const int ready = cmdcheck_is_ready(checker);

	fputs(cmdcheck_messages(checker), stderr);
	for (int i = 1; ready && i < argc; i++) {
		struct cmdcheck_answer *answer =
			cmdcheck_check(checker, argv[i], strlen(argv[i]), NULL);
		printf("%s: %s\n", names[cmdcheck_answer_decision(answer)], argv[i]);
		cmdcheck_answer_free(answer);
	}
	cmdcheck_close(checker);
	return !ready;
}
