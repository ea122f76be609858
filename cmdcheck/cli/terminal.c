#include "cmdcheck/cli/terminal.h"

#include "base/file.h"
#include "cmdcheck/session/process.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <termios.h>
#include <unistd.h>

enum { CONTROL_C = 3, MOST_TRIES = 5 };

int terminal_find(void)
{
	static const int candidates[] = {STDIN_FILENO, STDERR_FILENO};

	for (size_t i = 0; i < COUNT_OF(candidates); i++) {
		const int terminal = candidates[i];
		if (!isatty(terminal) || (fcntl(terminal, F_GETFL) & O_ACCMODE) != O_RDWR)
			continue;
		const pid_t foreground = tcgetpgrp(terminal);
		if (foreground <= 0 || foreground == getpgrp())
			return terminal;
	}
	return -1;
}

/* The key on the line; 0 if it holds something else. */
static char read_key(int terminal, const char *keys, int lifeline)
{
	struct pollfd watched[] = {{terminal, POLLIN, 0}, {lifeline, 0, 0}};
	char line[256] = {0};

	while (poll(watched, COUNT_OF(watched), -1) < 0)
		if (errno != EINTR)
			return 'n';
	if (watched[1].revents || read(terminal, line, sizeof line - 1) <= 0 ||
	    !strchr(line, '\n')) {
		file_write_all(terminal, "\n", 1);
		return 'n';
	}
	char *word = line + strspn(line, " \t");
	word[strcspn(word, "\r\n")] = '\0';
	for (char *letter = word; *letter; letter++)
		*letter = (char)tolower((unsigned char)*letter);
	if (!*word || text_equal(word, "no"))
		return 'n';
	return (char)((!word[1] || text_equal(word, "yes")) && strchr(keys, *word) ? *word : 0);
}

char terminal_ask(int terminal, struct buffer *card, const char *keys, int lifeline)
{
	const char *prompt = arena_printf(card->arena, "Your answer [%s], then Enter: ", keys);
	const pid_t holder = tcgetpgrp(terminal);
	const bool borrowed = holder > 0 && holder != getpgrp();
	struct termios before, asking;
	char key = 0;

	/* A running command may hold the terminal, and may have left it in any state. */
	if (borrowed)
		process_give_terminal(terminal, getpgrp());
	if (tcgetattr(terminal, &before) == 0) {
		asking = before;
		asking.c_lflag = (asking.c_lflag | ICANON | ECHO) & ~(tcflag_t)ISIG;
		asking.c_iflag |= ICRNL;
		asking.c_oflag |= OPOST | ONLCR;
		asking.c_cc[VEOL] = CONTROL_C;
		if (tcsetattr(terminal, TCSAFLUSH, &asking) != 0 ||
		    file_write_all(terminal, card->bytes, card->length) != 0)
			key = 'n';
		for (int tries = 0; !key && tries < MOST_TRIES; tries++) {
			file_write_all(terminal, prompt, strlen(prompt));
			key = read_key(terminal, keys, lifeline);
		}
		tcsetattr(terminal, TCSADRAIN, &before);
	}
	if (borrowed) {
		process_give_terminal(terminal, holder);
		kill(-holder, SIGCONT);
	}
	return (char)(key ? key : 'n');
}

void terminal_add_quoted_block(struct buffer *out, const char *text, size_t length)
{
	for (size_t at = 0; at < length;) {
		const char *newline = memchr(text + at, '\n', length - at);
		const size_t end = newline ? (size_t)(newline - text) : length;
		buffer_add_text(out, "  | ");
		buffer_add_visible(out, text + at, end - at);
		buffer_add_char(out, '\n');
		at = end + 1;
	}
}
