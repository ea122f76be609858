/* The session's side of signing: who may ask, and the socket. sign.c makes the signature. */
#include "cmdcheck/session/git/signer.h"

#include "analyzer/catalogue/tables.h"
#include "analyzer/decision/child.h"
#include "analyzer/decision/evaluation.h"
#include "base/file.h"
#include "cmdcheck/session/git/sign_scope.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

/* Above the descriptors that shell scripts use by number. */
enum { LOWEST_DESCRIPTOR = 40, PATIENCE_SECONDS = 5, PROC_FILE_LIMIT = 4 << 20 };

struct signer {
	const struct checker *checker;
	const struct answer *answer;
	int ours, theirs;
	bool for_script; /* the line has no git of its own, and the person has let it commit */
	struct process_watch watch;
	struct sign_scope scope;
};

#ifdef __linux__
static bool is_git(struct arena *arena, const struct signer *signer, pid_t process)
{
	const char *program = roots_resolve(arena, arena_printf(arena, "/proc/%d/exe", process));

	return text_equal(path_last_name(program), "git") &&
	       !sign_is_replaceable(signer->checker, program);
}

/* 0 if it isn't known. */
static pid_t parent_of(struct arena *arena, pid_t process)
{
	struct buffer text = {.arena = arena};

	file_read(arena_printf(arena, "/proc/%d/stat", process), PROC_FILE_LIMIT, &text);
	const char *name_end = strrchr(buffer_text(&text), ')');
	return name_end && strlen(name_end) > 4 ? (pid_t)strtol(name_end + 4, NULL, 10) : 0;
}

/* Whether a process has the arguments of a git command of the line that may sign. */
static bool stands_on_the_line(struct arena *arena, const struct signer *signer, pid_t process)
{
	struct buffer words = {.arena = arena};

	file_read(arena_printf(arena, "/proc/%d/cmdline", process), PROC_FILE_LIMIT, &words);
	const char *text = buffer_text(&words);
	VECTOR_EACH(each, signer->answer->proof->invocations) {
		size_t at = strlen(text) + 1, i = 1;
		for (; at < words.length && *invocation_word(*each, i) &&
		       text_equal(text + at, invocation_word(*each, i));
		     i++)
			at += strlen(text + at) + 1;
		/* From a word that is empty or unknown on, anything may follow. */
		if (sign_scope_includes(*each) && i > git_subcommand_index(*each) &&
		    (i < (*each)->arguments.count ? !*invocation_word(*each, i)
		                                  : at >= words.length))
			return true;
	}
	return false;
}

/*
 * Hooks inherit the socket too. So the caller must have been started by a git of the line, directly
 * or through further gits, and no git may be above that one.
 */
static bool caller_may_sign(struct arena *arena, const struct signer *signer, int connection)
{
	struct ucred caller;
	pid_t git = 0;

	if (signer->for_script)
		return true;
	if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &caller, &(socklen_t){sizeof caller}))
		return false;
	pid_t above = parent_of(arena, caller.pid);
	for (; above && is_git(arena, signer, above); above = parent_of(arena, above))
		git = above;
	for (; above > 1 && above != getpid(); above = parent_of(arena, above))
		if (is_git(arena, signer, above))
			return false;
	return git && stands_on_the_line(arena, signer, git);
}
#else
/* Here only the scope limits a hook. */
static bool caller_may_sign(struct arena *arena, const struct signer *signer, int connection)
{
	(void)arena;
	(void)signer;
	(void)connection;
	return true;
}
#endif

static int receive_descriptor(int socket)
{
	int descriptor = -1;
	_Alignas(struct cmsghdr) char room[CMSG_SPACE(sizeof descriptor)];
	struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
	                         .msg_iovlen = 1,
	                         .msg_control = room,
	                         .msg_controllen = CMSG_LEN(sizeof descriptor)};
	const struct cmsghdr *header =
		recvmsg(socket, &message, MSG_DONTWAIT) == 1 ? CMSG_FIRSTHDR(&message) : NULL;

	if (header && header->cmsg_type == SCM_RIGHTS &&
	    header->cmsg_len == CMSG_LEN(sizeof descriptor))
		memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
	return descriptor;
}

static struct signature serve(struct arena *arena, struct signer *signer, int connection)
{
	struct buffer text = {.arena = arena};
	const char *fields[3];
	size_t at = 0;

	if (file_read_descriptor(connection, SIGNER_MESSAGE_LIMIT, &text) != 0)
		return sign_refusal(arena, "the text to sign is too long");
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		fields[i] = buffer_text(&text) + at;
		at += strlen(fields[i]) + 1;
		if (at >= text.length)
			return sign_refusal(arena, "there is nothing to sign");
	}
	if (!caller_may_sign(arena, signer, connection))
		return sign_refusal(
			arena,
			"the sandbox signs only for a git command that stands on the command line");
	return sign_object(arena, signer->checker, &signer->scope,
	                   &(struct sign_request){text_equal(fields[0], "ssh"), fields[1],
	                                          fields[2], text.bytes + at, text.length - at});
}

static void answer_request(struct process_watch *watch)
{
	struct signer *signer = watch->data;
	const struct timeval patience = {.tv_sec = PATIENCE_SECONDS};
	const int connection = receive_descriptor(signer->ours);
	struct arena arena = {0};
	struct buffer reply = {.arena = &arena};

	if (connection < 0) {
		watch->descriptor = -1;
		return;
	}
	fcntl(connection, F_SETFD, FD_CLOEXEC);
	/* These fail for anything but a socket. */
	if (setsockopt(connection, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0 &&
	    setsockopt(connection, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience) == 0) {
		const struct signature signature = serve(&arena, signer, connection);
		const char *const fields[] = {signature.text ? "0" : "1",
		                              signature.text ? signature.text : "",
		                              signature.messages};
		for (size_t i = 0; i < COUNT_OF(fields); i++)
			buffer_add(&reply, fields[i], strlen(fields[i]) + 1);
		file_write_all(connection, reply.bytes, reply.length);
	}
	close(connection);
	arena_free(&arena);
}

struct signer *signer_open(struct arena *arena, const struct checker *checker,
                           const struct answer *answer, string_list *flags, string_list *settings,
                           process_watches *watches)
{
	bool signs = false;
	int ends[2];

	VECTOR_EACH(each, answer->proof->invocations)
		signs |= sign_scope_includes(*each) && answer->proof->verdict == VERDICT_UNPROVEN;
	const bool for_script = !signs && answer->row == ROW_RETRY && answer->profile.git_commits;
	const char *self = signs || for_script ? child_tool_path(arena, checker, "cmdcheck") : NULL;
	if (!self || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0)
		return NULL;
	struct signer *signer = ARENA_NEW(arena, struct signer);
	*signer = (struct signer){checker,
	                          answer,
	                          ends[0],
	                          fcntl(ends[1], F_DUPFD, LOWEST_DESCRIPTOR),
	                          for_script,
	                          {.descriptor = ends[0], .ready = answer_request, .data = signer},
	                          sign_scope_of(arena, answer)};
	close(ends[1]);
	fcntl(signer->ours, F_SETFD, FD_CLOEXEC);
	if (signer->theirs < 0) {
		close(signer->ours);
		return NULL;
	}
	VECTOR_PUSH(arena, *watches, &signer->watch);
	VECTOR_PUSH(arena, *flags, arena_printf(arena, "--keep-fd=%d", signer->theirs));
	VECTOR_PUSH(arena, *flags,
	            arena_printf(arena, "--env=" SIGNER_VARIABLE "=%d", signer->theirs));
	VECTOR_PUSH(arena, *settings, arena_printf(arena, "gpg.program=%s", self));
	VECTOR_PUSH(arena, *settings, arena_printf(arena, "gpg.ssh.program=%s", self));
	VECTOR_PUSH(arena, *settings, "gpg.ssh.defaultKeyCommand=echo " SIGN_DEFAULT_KEY);
	return signer;
}

void signer_close(struct signer *signer)
{
	close(signer->ours);
	close(signer->theirs);
}
