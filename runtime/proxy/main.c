/* polrun-proxy's command line. */
#include "base/version.h"
#include "runtime/proxy/proxy.h"

#include <signal.h>
#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

static const char usage[] =
	"usage: polrun-proxy connect HOST PORT\n"
	"       polrun-proxy serve\n"
	"\n"
	"connect  inside polrun, joins standard input and output to a host through the proxy\n"
	"serve    is the proxy; only polrun starts it\n"
	"\n"
	"example: polrun -c 'ssh -o \"$POLRUN_SSH_OPTION\" git@example.org'\n";

/* Both commands leave by _exit(), since their threads may still be running. */
int main(int count, char **words)
{
	static struct proxy proxy;

	signal(SIGPIPE, SIG_IGN);
	if (count == 2 && text_equal(words[1], "--help"))
		return fputs(usage, stdout) == EOF;
	if (count == 2 && text_equal(words[1], "--version"))
		return puts("polrun-proxy " CMDCHECK_VERSION) == EOF;
	if (count == 2 && text_equal(words[1], "serve"))
		_exit(proxy_serve(&proxy, STDIN_FILENO));
	if (count == 4 && text_equal(words[1], "connect")) {
		const char *problem = tunnel_standard_streams(&proxy.arena, words[2], words[3]);

		if (problem)
			fprintf(stderr, "polrun-proxy: %s\n", problem);
		_exit(problem != NULL);
	}
	fputs(usage, stderr);
	return EX_USAGE;
}
