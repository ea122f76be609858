/* What the keeper tells the supervisor. */
#include "runtime/linux/walls.h"

#include <errno.h>
#include <stdio.h>
#include <sys/socket.h>
#include <unistd.h>

const char *walls_failure(const struct walls *walls, const char *what, const char *path)
{
	return arena_printf(walls->launch->arena, "can't %s%s%s: %s", what, path ? " " : "",
	                    path ? path : "", strerror(errno));
}

bool notice_send(const struct walls *walls, enum notice_kind kind, int status, const char *text)
{
	struct notice notice = {.kind = kind, .status = status};

	memcpy(notice.text, text, strnlen(text, sizeof notice.text - 1));
	return send(walls->channel, &notice, sizeof notice, MSG_NOSIGNAL) == sizeof notice;
}

bool notice_send_refusal(const struct walls *walls, const struct moved_name *name)
{
	struct notice notice = {
		.kind = NOTICE_REFUSAL, .status = name->error, .refused = name->refused};

	snprintf(notice.text, sizeof notice.text, "%s", name->path);
	if (name->new_path)
		snprintf(notice.new_name, sizeof notice.new_name, "%s",
		         path_last_name(name->new_path));
	return send(walls->channel, &notice, sizeof notice, MSG_NOSIGNAL) == sizeof notice;
}

void notice_give_up_if(const struct walls *walls, enum notice_kind kind, const char *problem)
{
	if (!problem)
		return;
	notice_send(walls, kind, errno, problem);
	_exit(EXIT_OWN_FAILURE);
}

void notice_give_up_on_caches(const struct walls *walls, uint64_t failed)
{
	const struct notice notice = {
		.kind = NOTICE_NO_LAYERS, .text = "can't mount the caches", .caches = failed};

	if (!failed)
		return;
	send(walls->channel, &notice, sizeof notice, MSG_NOSIGNAL);
	_exit(EXIT_OWN_FAILURE);
}
