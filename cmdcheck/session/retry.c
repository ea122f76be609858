#include "cmdcheck/session/retry.h"

#include "analyzer/decision/saved/store.h"
#include "base/file.h"
#include "base/json_text.h"
#include "cmdcheck/session/ticket.h"
#include "policy/layers/json_hold.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_GRANTS = 8, NOTE_LIMIT = 1 << 20, NOTE_LIFE = 24 * 60 * 60 };

static bool holds_all_settings(const struct checker *checker, const char *folder)
{
	const struct path_roots *roots = &checker->roots;

	return path_is_within(roots->home, folder) || path_is_within(roots->config, folder) ||
	       path_is_within(roots->state, folder) || text_ends_with(folder, "/.local/share");
}

/* The first name on the way to a path that doesn't exist. */
static const char *first_missing(struct arena *arena, const char *path)
{
	while (access(path_parent(arena, path), F_OK) != 0)
		path = path_parent(arena, path);
	return path;
}

/* A program that picks a new name each time, as `sed -i` does, never makes the granted one. */
static bool name_alone_has_failed(struct arena *arena, const grant_list *held, const char *path)
{
	VECTOR_EACH(grant, *held)
		if (grant->kind == GRANT_WRITE &&
		    (text_equal(grant->value, path) ||
		     (text_equal(path_parent(arena, grant->value), path_parent(arena, path)) &&
		      access(grant->value, F_OK) != 0 && access(path, F_OK) != 0)))
			return true;
	return false;
}

/* An error message names the path, but doesn't say whether the program meant to replace it. */
static struct grant grant_for(struct arena *arena, const struct checker *checker,
                              const struct answer *answer, struct grant refused)
{
	const grant_list *held = &answer->profile.grants;

	if (refused.kind != GRANT_WRITE)
		return refused;
	/* HOME is too much to offer for one new name, unless the name alone has been tried. */
	const char *first = first_missing(arena, refused.value);
	const bool among_settings = holds_all_settings(checker, path_parent(arena, first));
	const char *path = among_settings ? first : refused.value;
	const bool alone = among_settings || access(path, F_OK) == 0;
	return grants_for_change(arena, checker, held, path,
	                         alone && !name_alone_has_failed(arena, held, path));
}

static bool is_git_data(const char *path)
{
	const char *git = strstr(path, "/.git/");

	return git && !strstr(git, "/hooks") && !strstr(git, "/config");
}

static struct widening widening_for(struct arena *arena, const struct checker *checker,
                                    const struct answer *answer, const struct obstacle *obstacle)
{
	struct widening more = {.network = obstacle->kind == OBSTACLE_NETWORK,
	                        .leaves = obstacle->kind == OBSTACLE_SANDBOX};

	/* Most scripts that write there only commit, and hooks and settings are too much for that.
	 */
	more.git_commits = obstacle->kind == OBSTACLE_GRANT && !answer->profile.git_commits &&
	                   !checker->policy->sandbox.filesystem.git_commits &&
	                   obstacle->grant.kind == GRANT_WRITE &&
	                   is_git_data(obstacle->grant.value);
	if (!more.git_commits &&
	    (obstacle->kind == OBSTACLE_GRANT || obstacle->kind == OBSTACLE_LOGIN))
		grant_add(arena, &more.grants, grant_for(arena, checker, answer, obstacle->grant));
	return more;
}

/* A new folder that is granted alone has to exist before the command starts. */
static const char *folder_to_make(struct arena *arena, const struct checker *checker,
                                  const struct obstacle *obstacle, const grant_list *grants)
{
	if (!obstacle->grant.value || obstacle->grant.kind != GRANT_WRITE)
		return NULL;
	const char *first = first_missing(arena, obstacle->grant.value);
	return (obstacle->is_folder || !text_equal(first, obstacle->grant.value)) &&
	                       grant_is_covered(grants, (struct grant){GRANT_WRITE, first}) &&
	                       holds_all_settings(checker, path_parent(arena, first))
	               ? first
	               : NULL;
}

/*
 * A yes opens one thing, so the question is about one kind of wall: the narrowest kind, and of
 * those the one that the command met last, since that is the likeliest to have stopped it.
 */
struct retry retry_choose(struct arena *arena, const struct checker *checker,
                          const struct answer *answer, const obstacle_list *obstacles)
{
	const struct obstacle *chosen = NULL;
	obstacle_list covered = {0};
	struct retry retry = {0};

	VECTOR_EACH(obstacle, *obstacles) {
		const struct widening more = widening_for(arena, checker, answer, obstacle);
		if ((!chosen || obstacle->kind <= chosen->kind) &&
		    grants_widen(arena, checker, answer, &more, "")) {
			chosen = obstacle;
			retry.more = more;
		}
	}
	if (!chosen)
		return retry;
	retry.folder = folder_to_make(arena, checker, chosen, &retry.more.grants);
	VECTOR_PUSH(arena, covered, *chosen);
	VECTOR_EACH(obstacle, *obstacles) {
		if (obstacle == chosen || !retry.more.grants.count ||
		    obstacle->kind != OBSTACLE_GRANT || chosen->kind != OBSTACLE_GRANT ||
		    obstacle->grant.kind != chosen->grant.kind ||
		    retry.more.grants.count >= MOST_GRANTS ||
		    widening_for(arena, checker, answer, obstacle).git_commits)
			continue;
		struct grant grant = grant_for(arena, checker, answer, obstacle->grant);
		/* Only one folder is made, and any other would be granted as a file. */
		if (grants_are_permitted(checker, grant) &&
		    (access(grant.value, F_OK) == 0 ||
		     !folder_to_make(arena, checker, obstacle, &(grant_list){&grant, 1, 1}))) {
			grant_add(arena, &retry.more.grants, grant);
			VECTOR_PUSH(arena, covered, *obstacle);
		}
	}
	retry.why = obstacles_text(arena, &covered);
	return retry;
}

bool retry_lasts(const struct checker *checker, const struct retry *retry)
{
	return retry->more.grants.count && checker->options.chat && checker->saved->counts;
}

void retry_prepare(const struct retry *retry)
{
	if (retry->folder)
		mkdir(retry->folder, 0777);
}

void retry_accept(struct arena *arena, const struct checker *checker, const struct retry *retry)
{
	const char *problem = NULL;

	retry_prepare(retry);
	VECTOR_EACH(grant, retry->more.grants)
		if (!problem && retry_lasts(checker, retry))
			problem = saved_add(arena, checker, STORE_CHAT,
			                    saved_of_grant(arena, *grant));
	if (problem)
		fprintf(stderr, "cmdcheck: not saved, so this counts once: %s\n",
		        text_visible(arena, problem));
}

const char *retry_saving_command(struct arena *arena, const struct checker *checker,
                                 const struct retry *retry)
{
	const struct grant *grant = retry->more.grants.items;

	if (!retry->more.grants.count || !checker->saved->counts || !checker->roots.workspace)
		return NULL;
	return arena_printf(arena, "cmdcheck rules add %s %s", grant_spellings[grant->kind].name,
	                    text_shell_quoted(arena, grant->value));
}

const char *retry_encode(struct arena *arena, const struct retry *retry)
{
	struct buffer out = {.arena = arena};

	buffer_printf(
		&out, "{\"network\": %d, \"git\": %d, \"leaves\": %d, \"step\": %u, \"why\": ",
		retry->more.network, retry->more.git_commits, retry->more.leaves, retry->more.step);
	buffer_add_json(&out, retry->why);
	buffer_add_text(&out, ", \"folder\": ");
	buffer_add_json(&out, retry->folder);
	buffer_add_text(&out, ", \"grants\": ");
	grant_add_json(&out, &retry->more.grants);
	buffer_add_char(&out, '}');
	return buffer_text(&out);
}

struct retry retry_decode(struct arena *arena, const char *text)
{
	struct retry retry = {0};
	json_t *grants, *folder;
	int network, git_commits, leaves, step;

	if (json_unpack(json_hold(arena, json_loads(text, 0, NULL)),
	                "{s:i s:i s:i s:i s:s s:o s:o}", "network", &network, "git", &git_commits,
	                "leaves", &leaves, "step", &step, "why", &retry.why, "folder", &folder,
	                "grants", &grants) != 0 ||
	    !saved_decode_grants(arena, grants, &retry.more.grants))
		return (struct retry){0};
	retry.folder = json_string_value(folder);
	retry.more.network = network;
	retry.more.git_commits = git_commits;
	retry.more.leaves = leaves;
	retry.more.step = (uint32_t)step;
	return retry;
}

/* Named by a hash, since a command may hold a password. */
static const char *note_path(struct arena *arena, const struct checker *checker,
                             const char *command)
{
	const char *workspace = checker->roots.workspace, *chat = checker->options.chat;
	const char *key = arena_printf(arena, "%s\n%s\n%s", workspace ? workspace : "",
	                               chat ? chat : "", command);

	return arena_printf(arena, "%s/cmdcheck/retries/%s", checker->roots.state,
	                    digest_hex(arena, sha256(key, strlen(key))));
}

int retry_leave_note(struct arena *arena, const struct checker *checker, const char *command,
                     const struct retry *retry)
{
	const char *path = note_path(arena, checker, command), *text = retry_encode(arena, retry);
	const int error = file_make_folders(path_parent(arena, path), 0700);

	ticket_sweep(path_parent(arena, path), NOTE_LIFE);
	return error ? error : file_replace(path, text, strlen(text), 0600);
}

struct retry retry_read_note(struct arena *arena, const struct checker *checker,
                             const char *command)
{
	struct buffer text = {.arena = arena};

	return file_read(note_path(arena, checker, command), NOTE_LIMIT, &text) == 0
	               ? retry_decode(arena, buffer_text(&text))
	               : (struct retry){0};
}

void retry_remove_note(struct arena *arena, const struct checker *checker, const char *command)
{
	unlink(note_path(arena, checker, command));
}
