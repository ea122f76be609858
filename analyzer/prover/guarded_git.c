#include "analyzer/prover/guarded_git.h"

#include "analyzer/prover/guarded_links.h"
#include "base/file.h"

#include <limits.h>

/* Each place is guarded as if a link with this protected name led to it. */
static const char protected_name[] = "/.gitconfig";

static void charge(struct prover *prover, const struct git_obeyed *obeyed)
{
	prover->tree.work += obeyed->files.count * COST_STAT + obeyed->settings.count * COST_STEP;
}

const struct git_obeyed *guarded_git_user(struct prover *prover)
{
	const struct proof_request *request = prover->request;

	if (prover->git_user)
		return prover->git_user;
	prover->git_user = ARENA_NEW(prover->arena, struct git_obeyed);
	*prover->git_user =
		(struct git_obeyed){.arena = prover->arena, .home = request->roots->home};
	git_obeyed_add_user(prover->git_user, request->roots->config, request->environment);
	charge(prover, prover->git_user);
	return prover->git_user;
}

/* Most are in .git or in HOME, and need no entry. */
static void guard_place(struct prover *prover, const char *path)
{
	const struct proof_request *request = prover->request;

	if (access_to_write(&request->policy->sandbox.filesystem, request->roots, path).outcome ==
	    ACCESS_GRANTED)
		VECTOR_PUSH(prover->arena, prover->write_links.list,
		            (struct guarded_link){protected_name, path});
}

/* Whoever replaces a link on the way decides where the path leads. `top` itself stays writable. */
static struct resolution guard(struct prover *prover, const char *folder, const char *path,
                               const char *top)
{
	const struct resolution found = resolve_path(&prover->tree, folder, path, true);

	prover->tree.work += COST_ACCESS * (found.links.count + found.places.count);
	VECTOR_EACH(link, found.links)
		guard_place(prover, link->path);
	VECTOR_EACH(place, found.places)
		if (!path_is_within(top, place->path))
			guard_place(prover, place->path);
	return found;
}

/* Hooks are often links to scripts in the project. */
static void guard_hooks(struct prover *prover, const char *folder, const char *path,
                        const char *top)
{
	const struct resolution found = guard(prover, folder, path, top);

	VECTOR_EACH(place, found.places) {
		if (!(place->entry.kinds & KIND_FOLDER))
			continue;
		const bool holds_project = path_is_within(top, place->path);
		child_list children = {0};
		const bool listed =
			!holds_project && tree_list(&prover->tree, place->path, &children);
		for (size_t i = 0; !listed && git_obeyed_hook_names[i]; i++)
			guard(prover, place->path, git_obeyed_hook_names[i], top);
		VECTOR_EACH(child, children)
			if (child->kinds & KIND_LINK)
				guard(prover, place->path, child->name, top);
	}
}

/* The folder that a file such as commondir names after `lead`; NULL if there is no such file. */
static const char *follow_pointer(struct prover *prover, const char *folder, const char *name,
                                  const char *lead)
{
	struct buffer text = {.arena = prover->arena};

	if (file_read(path_join(prover->arena, folder, name), PATH_MAX, &text) != 0 ||
	    !text_starts_with(buffer_text(&text), lead))
		return NULL;
	const char *path = buffer_text(&text) + strlen(lead);
	path = arena_strndup(prover->arena, path, strcspn(path, "\r\n"));
	return *path == '/' ? path : path_join(prover->arena, folder, path);
}

static void guard_repository(struct prover *prover, const char *top)
{
	struct arena *arena = prover->arena;
	struct git_obeyed own = {.arena = arena, .home = prover->request->roots->home};
	const char *elsewhere = follow_pointer(prover, top, ".git", "gitdir: ");
	const char *folder = elsewhere ? elsewhere : path_join(arena, top, ".git");
	const char *shared = follow_pointer(prover, folder, "commondir", "");
	const char *common = shared ? shared : folder;

	git_obeyed_add_file(&own, path_join(arena, common, "config"));
	git_obeyed_add_file(&own, path_join(arena, folder, "config.worktree"));
	charge(prover, &own);
	VECTOR_EACH(file, own.files)
		guard(prover, "/", *file, top);
	guard_hooks(prover, "/", path_join(arena, common, "hooks"), top);
	VECTOR_EACH(hooks, own.hooks)
		guard_hooks(prover, top, *hooks, top);
	VECTOR_EACH(hooks, guarded_git_user(prover)->hooks)
		guard_hooks(prover, top, *hooks, top);
}

static void guard_from(struct prover *prover, const char *folder)
{
	for (; folder[1]; folder = path_parent(prover->arena, folder)) {
		void **seen = table_slot(prover->arena, &prover->git_tops, folder, strlen(folder));
		if (*seen)
			return;
		*seen = prover;
		if (tree_entry(&prover->tree, path_join(prover->arena, folder, ".git")).preexisting)
			guard_repository(prover, folder);
	}
}

void guarded_git_find(struct prover *prover, const char *path)
{
	const char *workspace = prover->request->roots->workspace;
	const char *top = workspace ? workspace : prover->request->roots->home;

	if (prover->tree.unseen)
		return;
	/* That list is shared with other proofs, so it is made before anything is added to it. */
	guarded_links_find(prover, true);
	if (!prover->git_tops.count) {
		const struct git_obeyed *user = guarded_git_user(prover);
		VECTOR_EACH(file, user->files)
			guard(prover, "/", *file, top);
		VECTOR_EACH(hooks, user->hooks)
			if (**hooks == '/')
				guard_hooks(prover, "/", *hooks, top);
		guard_from(prover, top);
	}
	guard_from(prover, path_parent(prover->arena, path));
}
