#include "analyzer/decision/secrets.h"

#include "analyzer/catalogue/traits.h"
#include "policy/rules/name_filter.h"

#include <dirent.h>
#include <errno.h>
#include <sys/stat.h>

/* Secrets past the last grant stay masked, so that a copy of them fails. */
enum { MOST_REASONS = 8, MOST_GRANTS = 500 };
enum { MOST_NAMES = 1000000, MOST_DEPTH = 100 };

bool secrets_are_grantable(const struct policy *policy)
{
	return policy->allow_unsandboxed_commands &&
	       !policy_is_locked(policy, "sandbox.filesystem.allowRead");
}

bool secrets_is_masked(struct evaluation *eval, const char *path)
{
	const enum access_outcome outcome =
		secret_file_access(&secrets_used(eval)->files, access_to_read,
	                           &eval->policy->sandbox.filesystem, path)
			.outcome;

	return outcome == ACCESS_SECRET || outcome == ACCESS_DENIED;
}

void secrets_add_reason(struct evaluation *eval, struct decision_reason reason)
{
	decision_reasons *reasons = &secrets_used(eval)->reasons;

	VECTOR_EACH(each, *reasons)
		if (text_equal(each->message, reason.message))
			return;
	if (reasons->count < MOST_REASONS)
		VECTOR_PUSH(eval->arena, *reasons, reason);
}

void secrets_add_grant(struct evaluation *eval, enum grant_kind kind, const char *path)
{
	grant_list *grants = &secrets_used(eval)->grants;

	if (grants->count < MOST_GRANTS)
		grant_add(eval->arena, grants, (struct grant){kind, path});
}

/* Whether a redirection or a later stage of the reader's pipeline writes a file. */
static bool output_is_kept(const struct evaluation *eval, const struct effect *read)
{
	const char *text = eval->request->command;

	VECTOR_EACH(effect, eval->proof->effects) {
		if ((effect->kind != EFFECT_WRITE && effect->kind != EFFECT_CREATE) ||
		    effect->span.start < read->span.start)
			continue;
		uint32_t at = read->span.end;
		while (at < effect->span.start && text[at] != ';' && text[at] != '\n' &&
		       !text_starts_with(text + at, "&&") && !text_starts_with(text + at, "||"))
			at++;
		if (at >= effect->span.start)
			return true;
	}
	return false;
}

/* Nobody takes the result of a search for the files themselves, unless it is kept in a file. */
static bool only_searches(const struct evaluation *eval, const struct effect *read)
{
	return read->by && traits_has(eval->request->catalogue, read->by->name, PROGRAM_SEARCHES) &&
	       !output_is_kept(eval, read);
}

static bool is_copy(const struct evaluation *eval, const struct effect *read)
{
	return read->kind == EFFECT_READ &&
	       (!invocation_is_named(read->by, "git") || git_compares_plain_paths(read->by)) &&
	       !only_searches(eval, read);
}

static void note_copy(struct evaluation *eval, const char *path, struct span span)
{
	if (secrets_used(eval)->grants.count == MOST_GRANTS || !secrets_is_masked(eval, path))
		return;
	secrets_add_reason(eval, reason_new(eval, "copies-secret", span,
	                                    "it would take in %s, which is a secret",
	                                    evaluation_shown_path(eval, path)));
	secrets_add_grant(eval, GRANT_READ, path);
}

struct search {
	struct evaluation *eval;
	struct name_filter names;
	size_t seen;
};

static void close_folder(void *resource)
{
	DIR **stream = resource;

	if (*stream)
		closedir(*stream);
}

/* For a folder that was too large for the proof. Like the launcher, it passes over packages. */
static void search_folder(struct search *search, const char *folder, struct span span, int depth)
{
	static const char *const passed[] = {".", "..", ".git", "node_modules", "site-packages"};
	struct arena *arena = search->eval->arena;
	DIR **stream = ARENA_NEW(arena, DIR *);

	arena_defer(arena, close_folder, stream);
	*stream = depth < MOST_DEPTH ? opendir(folder) : NULL;
	for (const struct dirent *entry;
	     *stream && (entry = readdir(*stream)) && ++search->seen <= MOST_NAMES;) {
		const char *name = entry->d_name;
		if (entry->d_type != DT_DIR && entry->d_type != DT_LNK &&
		    name_filter_passes(&search->names, name))
			note_copy(search->eval, path_join(arena, folder, name), span);
		else if ((entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN) &&
		         !TEXT_IN(name, passed))
			search_folder(search, path_join(arena, folder, name), span, depth + 1);
	}
	close_folder(stream);
	*stream = NULL;
}

static void find_copies(struct evaluation *eval)
{
	struct search search = {.eval = eval};

	VECTOR_EACH(read, eval->proof->unnamed_secrets)
		if (is_copy(eval, read))
			note_copy(eval, read->path, read->span);
	VECTOR_EACH(read, eval->proof->effects) {
		if (!read->recursive || !read->by || read->access.outcome != ACCESS_GRANTED ||
		    !(evaluation_reason_bits(eval, read->by) & REASON_BIT(LONG_WALK)) ||
		    !is_copy(eval, read))
			continue;
		search.names = name_filter_new(eval->arena);
		search_folder(&search, read->path, read->span, 0);
		if (search.seen > MOST_NAMES)
			secrets_add_reason(eval,
			                   reason_new(eval, "copies-secret", read->span,
			                              "it takes in too much to check for secrets"));
	}
}

struct secret_uses *secrets_used(struct evaluation *eval)
{
	if (eval->secret_uses)
		return eval->secret_uses;
	eval->secret_uses = ARENA_NEW(eval->arena, struct secret_uses);
	eval->secret_uses->files =
		(struct secret_files){.arena = eval->arena, .roots = &eval->checker->roots};
	find_copies(eval);
	git_find_secret_uses(eval);
	return eval->secret_uses;
}
