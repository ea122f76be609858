/* Which project and which settings a request is judged under. */
#include "base/file.h"
#include "cmdcheck/hosts/hook_visit.h"
#include "cmdcheck/hosts/host_call.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

enum { CHAT_LIFE = 90 * 24 * 60 * 60 };

const char *hook_anchor_settings(struct arena *arena, string_list *settings)
{
	static const char *const paths[] = {"workspace", "cwd", "managed", "policy", "project"};
	char here[PATH_MAX];

	for (size_t i = 0; i < settings->count; i += 2) {
		const char **value = &settings->items[i + 1];
		if (!TEXT_IN(settings->items[i], paths) || **value == '/')
			continue;
		if (!getcwd(here, sizeof here))
			return "the current folder is gone";
		*value = path_join(arena, here, *value);
	}
	return NULL;
}

/* The project of the chat's first request, kept as a link: making one is atomic. */
static int keep_first_project(struct arena *arena, const struct path_roots *roots,
                              struct host_request *request)
{
	const char *folder = path_join(arena, roots->state, "cmdcheck/chat-projects");
	const char *key = arena_printf(arena, "%s %s", request->call.host->name, request->chat);
	const char *link = path_join(arena, folder, digest_hex(arena, sha256(key, strlen(key))));
	char first[PATH_MAX];
	ssize_t length = readlink(link, first, sizeof first);

	if (length < 0 && (errno = file_make_folders(folder, 0700)) == 0) {
		ticket_sweep(folder, CHAT_LIFE);
		if (symlink(request->call.project, link) == 0 || errno == EEXIST)
			length = readlink(link, first, sizeof first);
	}
	if (length < 0)
		return errno;
	request->call.project = arena_strndup(arena, first, (size_t)length);
	return 0;
}

bool visit_is_trial(const struct host_request *request)
{
	return request->chat && request->call.command &&
	       text_equal(request->chat, HOOK_TRIAL_CHAT) &&
	       text_equal(request->call.command, HOOK_TRIAL_COMMAND);
}

static const char *settle_project(struct visit *visit)
{
	struct arena *arena = visit->arena;
	struct host_request *request = &visit->request;
	const char *cwd = path_clean(arena, "/", request->call.cwd);
	struct path_roots roots;

	if (request->project_is_stated)
		return NULL;
	const char *problem = path_roots_find(arena, NULL, cwd, &roots);
	if (problem)
		return problem;
	if (!request->call.project)
		request->call.project = roots.workspace ? roots.workspace : cwd;
	if (request->chat && !visit_is_trial(request))
		visit->project_error = keep_first_project(arena, &roots, request);
	return NULL;
}

const char *visit_open_call(struct visit *visit)
{
	struct arena *arena = visit->arena;
	struct host_call *call = &visit->request.call;
	const char *problem = settle_project(visit);

	VECTOR_PUSH(arena, call->settings, "shell");
	VECTOR_PUSH(arena, call->settings, visit->request.shell == SHELL_ZSH ? "zsh" : "bash");
	if (visit->request.chat && *visit->request.chat) {
		VECTOR_PUSH(arena, call->settings, "chat");
		VECTOR_PUSH(arena, call->settings, visit->request.chat);
	}
	VECTOR_EACH(setting, visit->hook->settings)
		VECTOR_PUSH(arena, call->settings, *setting);
	if (!problem)
		problem = hook_anchor_settings(arena, &call->settings);
	if (!problem)
		problem = host_call_open(arena, call, &visit->checker);
	return problem ? problem : wrapper_find(arena, &visit->checker->roots, &visit->wrapper);
}
