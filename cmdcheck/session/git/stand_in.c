/* The sandbox's side of signing. It speaks as much of gpg and ssh-keygen as git uses. */
#include "analyzer/decision/child.h"
#include "base/file.h"
#include "cmdcheck/session/git/signer.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

bool signer_stand_in_is_called(int argc, char **argv)
{
	return argc > 2 && getenv(SIGNER_VARIABLE) &&
	       (text_equal(argv[1], "-Y") || text_starts_with(argv[1], "--status-fd=") ||
	        text_starts_with(argv[1], "--keyid-format="));
}

static const char *word_after(int argc, char **argv, const char *option)
{
	for (int i = 1; i + 1 < argc; i++)
		if (text_equal(argv[i], option))
			return argv[i + 1];
	return NULL;
}

static bool send_descriptor(int socket, int descriptor)
{
	_Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof descriptor)] = {0};
	struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
	                         .msg_iovlen = 1,
	                         .msg_control = room,
	                         .msg_controllen = sizeof room};
	struct cmsghdr *header = CMSG_FIRSTHDR(&message);

	*header = (struct cmsghdr){.cmsg_len = CMSG_LEN(sizeof descriptor),
	                           .cmsg_level = SOL_SOCKET,
	                           .cmsg_type = SCM_RIGHTS};
	memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
	return sendmsg(socket, &message, MSG_NOSIGNAL) == 1;
}

static bool exchange(struct buffer *request, struct buffer *reply)
{
	const char *number = getenv(SIGNER_VARIABLE);
	int ends[2];

	return number && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 &&
	       send_descriptor((int)strtol(number, NULL, 10), ends[1]) && close(ends[1]) == 0 &&
	       file_write_all(ends[0], request->bytes, request->length) == 0 &&
	       shutdown(ends[0], SHUT_WR) == 0 &&
	       file_read_descriptor(ends[0], SIGNER_MESSAGE_LIMIT, reply) == 0 && reply->length > 2;
}

/* git puts a key that its configuration spells out into a temporary file. */
static const char *ssh_key(struct arena *arena, const char *path)
{
	struct buffer text = {.arena = arena};

	return text_starts_with(path_last_name(path), ".git_signing_key_tmp") &&
	                       file_read(path, SIGNER_MESSAGE_LIMIT, &text) == 0
	               ? arena_printf(arena, "key::%.*s", (int)strcspn(buffer_text(&text), "\n"),
	                              buffer_text(&text))
	               : path;
}

int signer_stand_in_main(struct arena *arena, int argc, char **argv)
{
	const bool is_ssh = text_equal(argv[1], "-Y");
	const char *key = word_after(argc, argv, is_ssh ? "-f" : "-bsau"), *file = argv[argc - 1];
	struct buffer request = {.arena = arena}, reply = {.arena = arena};
	char folder[PATH_MAX];

	/* Checking a signature needs no key. */
	if (!key || (is_ssh && !text_equal(argv[2], "sign"))) {
		argv[0] = arena_strdup(arena, is_ssh ? "ssh-keygen" : "gpg");
		execvp(argv[0], argv);
		fprintf(stderr, "cmdcheck: %s: %s\n", argv[0], strerror(errno));
		return EXIT_FAILURE;
	}
	const char *const fields[] = {is_ssh ? "ssh" : "gpg",
	                              getcwd(folder, sizeof folder) ? folder : "/",
	                              is_ssh ? ssh_key(arena, key) : key};
	for (size_t i = 0; i < COUNT_OF(fields); i++)
		buffer_add(&request, fields[i], strlen(fields[i]) + 1);
	if ((is_ssh ? file_read(file, SIGNER_MESSAGE_LIMIT, &request)
	            : file_read_descriptor(STDIN_FILENO, SIGNER_MESSAGE_LIMIT, &request)) != 0 ||
	    !exchange(&request, &reply)) {
		fputs("cmdcheck: the sandbox signs only for a git command that stands on the command line\n",
		      stderr);
		return EXIT_FAILURE;
	}
	const char *signature = buffer_text(&reply) + 2;
	const size_t length = strlen(signature);
	if (length + 2 < reply.length)
		fputs(signature + length + 1, stderr);
	return *reply.bytes != '0' ||
	       (is_ssh ? file_replace(arena_printf(arena, "%s.sig", file), signature, length, 0600)
	               : file_write_all(STDOUT_FILENO, signature, length)) != 0;
}
