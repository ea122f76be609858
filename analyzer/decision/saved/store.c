#include "analyzer/decision/saved/store.h"
#include "policy/layers/json_hold.h"

#include "base/file.h"
#include "base/json_text.h"
#include "base/sha256.h"
#include "policy/rules/layer_files.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* A chat whose host never said that it ended counts as over after a day without a new answer. */
enum { STORE_VERSION = 1, STORE_LIMIT = 16 << 20, CHAT_SECONDS = 24 * 60 * 60 };

const char *const saved_kind_names[] = {
#define X(name, text) text,
	SAVED_KINDS(X)
#undef X
};

struct store_file {
	const char *path;
	const char *policy; /* a chat's answers hold for this hash alone */
	saved_answer_list answers;
	bool outdated;
};

static struct store_file store_of(struct arena *arena, const struct checker *checker,
                                  enum store store)
{
	const struct path_roots *roots = &checker->roots;

	if (store == STORE_PROJECT)
		return (struct store_file){.path = layer_answers_file(arena, roots)};
	if (!checker->options.chat)
		return (struct store_file){0};
	const char *key = arena_printf(arena, "%s\n%s", roots->workspace ? roots->workspace : "",
	                               checker->options.chat);
	const char *name = arena_printf(arena, "cmdcheck/chats/%.32s.json",
	                                digest_hex(arena, sha256(key, strlen(key))));
	return (struct store_file){.path = path_join(arena, roots->state, name),
	                           .policy = checker->saved ? checker->saved->chat_policy : NULL};
}

bool saved_decode_grants(struct arena *arena, const json_t *array, grant_list *grants)
{
	for (size_t i = 0; i < json_array_size(array); i++) {
		const json_t *entry = json_array_get(array, i);
		const char *kind = json_string_value(json_object_get(entry, "kind"));
		struct grant grant;
		if (!kind || !grant_kind_find(kind, &grant.kind))
			return false;
		const json_t *value = json_object_get(entry, grant_spellings[grant.kind].field);
		const char *text =
			json_is_integer(value)
				? arena_printf(arena, "%lld", (long long)json_integer_value(value))
				: json_string_value(value);
		if (!text || grant_parse(arena, grant.kind, text, &grant))
			return false;
		grant_add(arena, grants, grant);
	}
	return !array || json_is_array(array);
}

struct saved_answer saved_of_grant(struct arena *arena, struct grant grant)
{
	struct saved_answer answer = {.kind = SAVED_GRANT,
	                              .text = arena_printf(arena, "%s %s",
	                                                   grant_spellings[grant.kind].name,
	                                                   grant.value)};

	grant_add(arena, &answer.profile.grants, grant);
	return answer;
}

static bool decode_answer(struct arena *arena, json_t *entry, struct saved_answer *answer)
{
	const char *kind, *text = "", *folder = "", *filesystem = "workspace", *network = "off";
	int git_commits = 0;

	if (json_unpack(entry, "{s:s s?s s?s s?s s?s s?b}", "kind", &kind, "text", &text, "folder",
	                &folder, "filesystem", &filesystem, "network", &network, "gitCommits",
	                &git_commits) != 0)
		return false;
	const int kind_index = text_index_in(kind, saved_kind_names, SAVED_KIND_COUNT);
	const int filesystem_index =
		text_index_in(filesystem, profile_filesystem_names, PROFILE_NONE + 1);
	const int network_index = text_index_in(network, profile_network_names, NETWORK_OPEN + 1);
	if (kind_index < 0 || filesystem_index < 0 || network_index < 0)
		return false;
	answer->kind = (enum saved_kind)kind_index;
	answer->text = arena_strdup(arena, text);
	answer->folder = arena_strdup(arena, folder);
	answer->profile = (struct profile){.filesystem = (enum profile_filesystem)filesystem_index,
	                                   .network = (enum network_mode)network_index,
	                                   .git_commits = git_commits != 0};
	const json_t *sharers = json_object_get(entry, "sharedWith");
	for (size_t i = 0; i < json_array_size(sharers); i++) {
		const char *hash = json_string_value(json_array_get(sharers, i));
		if (!hash)
			return false;
		VECTOR_PUSH(arena, answer->profile.guard.sharers, arena_strdup(arena, hash));
	}
	return saved_decode_grants(arena, json_object_get(entry, "grants"),
	                           &answer->profile.grants);
}

static const char *damaged(struct arena *arena, const struct store_file *file, const char *why)
{
	return arena_printf(arena, "%s: %s; `cmdcheck rules clear` starts afresh", file->path, why);
}

static const char *read_store(struct arena *arena, struct store_file *file)
{
	struct buffer text = {.arena = arena};
	const int error = file->path ? file_read(file->path, STORE_LIMIT, &text) : ENOENT;
	json_error_t problem;
	json_int_t version, written = 0;
	const char *policy = "";
	json_t *entries;

	if (error)
		return error == ENOENT || error == ENOTDIR
		               ? NULL
		               : arena_printf(arena, "%s: %s", file->path, strerror(error));
	json_t *root =
		json_loadb(buffer_text(&text), text.length, JSON_REJECT_DUPLICATES, &problem);
	if (!root)
		return damaged(arena, file, problem.text);
	json_hold(arena, root);
	if (json_unpack(root, "{s:I}", "version", &version) == 0 && version > STORE_VERSION)
		return damaged(arena, file, "written by a later release");
	if (json_unpack(root, "{s:I s:o s?s s?I}", "version", &version, "answers", &entries,
	                "policy", &policy, "time", &written) != 0 ||
	    !json_is_array(entries))
		return damaged(arena, file, "not a store of saved answers");
	file->outdated = file->policy &&
	                 (!text_equal(policy, file->policy) || time(NULL) - written > CHAT_SECONDS);
	for (size_t i = 0; !file->outdated && i < json_array_size(entries); i++) {
		/* The store is written with one answer a line, after one line of header. */
		struct saved_answer answer = {.origin = {file->path, (uint32_t)i + 2, false}};
		if (!decode_answer(arena, json_array_get(entries, i), &answer))
			return damaged(arena, file,
			               arena_printf(arena, "answer %zu is damaged", i + 1));
		VECTOR_PUSH(arena, file->answers, answer);
	}
	return NULL;
}

static void encode_answer(struct buffer *out, const struct saved_answer *answer)
{
	buffer_printf(out, "{\"kind\": \"%s\", \"text\": ", saved_kind_names[answer->kind]);
	buffer_add_json(out, answer->text);
	if (*answer->folder) {
		buffer_add_text(out, ", \"folder\": ");
		buffer_add_json(out, answer->folder);
	}
	if (answer->kind == SAVED_EXACT || answer->kind == SAVED_PREFIX)
		buffer_printf(out,
		              ", \"filesystem\": \"%s\", \"network\": \"%s\", \"gitCommits\": %s",
		              profile_filesystem_names[answer->profile.filesystem],
		              profile_network_names[answer->profile.network],
		              answer->profile.git_commits ? "true" : "false");
	if (answer->profile.grants.count) {
		buffer_add_text(out, ", \"grants\": ");
		grant_add_json(out, &answer->profile.grants);
	}
	const string_list *sharers = &answer->profile.guard.sharers;
	for (size_t i = 0; i < sharers->count; i++) {
		buffer_add_text(out, i ? ", " : ", \"sharedWith\": [");
		buffer_add_json(out, sharers->items[i]);
	}
	buffer_add_text(out, sharers->count ? "]}" : "}");
}

static int write_store(struct arena *arena, const struct store_file *file, const char *workspace)
{
	struct buffer out = {.arena = arena};

	if (file->answers.count == 0)
		return unlink(file->path) == 0 || errno == ENOENT ? 0 : errno;
	buffer_printf(&out, "{\"version\": %d, \"workspace\": ", STORE_VERSION);
	buffer_add_json(&out, workspace);
	if (file->policy)
		buffer_printf(&out, ", \"policy\": \"%s\", \"time\": %lld", file->policy,
		              (long long)time(NULL));
	buffer_add_text(&out, ", \"answers\": [");
	VECTOR_EACH(answer, file->answers) {
		buffer_add_text(&out, answer == file->answers.items ? "\n" : ",\n");
		encode_answer(&out, answer);
	}
	buffer_add_text(&out, "\n]}\n");
	return out.length > STORE_LIMIT ? EFBIG
	                                : file_replace(file->path, out.bytes, out.length, 0600);
}

static void unlock(void *data)
{
	int *descriptor = data;

	if (*descriptor >= 0)
		close(*descriptor);
	*descriptor = -1;
}

/* The lock is on the folder, so it needs no file and ends with the process, however that ends. */
static int lock(const char *folder, int *descriptor)
{
	const int error = file_make_folders(folder, 0700);

	if (error)
		return error;
	*descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	while (*descriptor < 0 || flock(*descriptor, LOCK_EX) != 0)
		if (*descriptor < 0 || errno != EINTR)
			return errno;
	return 0;
}

/* Takes out what equals `old` (everything, if it is NULL) and adds `new`, if there is one. */
static const char *update(struct arena *arena, const struct checker *checker, enum store store,
                          const struct saved_answer *old, const struct saved_answer *new)
{
	struct store_file file = store_of(arena, checker, store);
	int *descriptor = ARENA_NEW(arena, int);
	saved_answer_list kept = {0};

	if (!file.path)
		return store == STORE_CHAT ? "there is no chat: give --chat ID"
		                           : "there is no workspace here: " NO_WORKSPACE_ADVICE;
	*descriptor = -1;
	arena_defer(arena, unlock, descriptor);
	int error = lock(path_parent(arena, file.path), descriptor);
	const char *problem = old && !error ? read_store(arena, &file) : NULL;
	for (size_t i = 0; old && i < file.answers.count; i++) {
		const struct saved_answer *answer = &file.answers.items[i];
		if (answer->kind != old->kind || !text_equal(answer->text, old->text) ||
		    !text_equal(answer->folder, old->folder))
			VECTOR_PUSH(arena, kept, *answer);
	}
	if (new)
		VECTOR_PUSH(arena, kept, *new);
	file.answers = kept;
	if (!error && !problem)
		error = write_store(arena, &file, checker->roots.workspace);
	unlock(descriptor);
	return error ? arena_printf(arena, "%s: %s", file.path, strerror(error)) : problem;
}

const char *saved_add(struct arena *arena, const struct checker *checker, enum store store,
                      struct saved_answer answer)
{
	answer.text = answer.text ? answer.text : "";
	answer.folder = answer.folder ? answer.folder : "";
	if (!utf8_is_valid(answer.text, strlen(answer.text)) ||
	    !utf8_is_valid(answer.folder, strlen(answer.folder)))
		return "an answer can be saved only for a command and a folder in valid UTF-8";
	return update(arena, checker, store, &answer, &answer);
}

const char *saved_remove(struct arena *arena, const struct checker *checker, enum store store,
                         const struct saved_answer *answer)
{
	return update(arena, checker, store, answer, NULL);
}

bool saved_grant_can_last(struct arena *arena, const struct checker *checker, struct grant grant)
{
	const struct filesystem_rules *rules = &checker->policy->sandbox.filesystem;
	struct stat status;

	if (grant.kind != GRANT_READ && grant.kind != GRANT_WRITE)
		return true;
	if (!text_equal(roots_resolve(arena, grant.value), grant.value))
		return false;
	if (lstat(grant.value, &status) == 0)
		return !S_ISLNK(status.st_mode);
	return grant.kind == GRANT_READ ||
	       access_to_write(rules, &checker->roots, path_parent(arena, grant.value)).outcome ==
	               ACCESS_GRANTED;
}

static void find_dormant(struct arena *arena, const struct checker *checker,
                         const saved_answer_list *answers)
{
	VECTOR_EACH(answer, *answers)
		for (size_t i = 0; answer->kind == SAVED_GRANT && i < answer->profile.grants.count;
		     i++)
			answer->dormant |= !saved_grant_can_last(arena, checker,
			                                         answer->profile.grants.items[i]);
}

const char *saved_read(struct arena *arena, const struct checker *checker,
                       struct saved_answers *saved)
{
	const struct policy *policy = checker->policy;
	struct store_file project = store_of(arena, checker, STORE_PROJECT);
	struct store_file chat = store_of(arena, checker, STORE_CHAT);
	struct origin who;

	saved->counts =
		policy->commands.automatic && policy_takes_saved(policy, "permissions.allow", &who);
	if (chat.path)
		saved->chat_policy = chat.policy = checker->policy_hash;
	const char *problem = read_store(arena, &project);
	if (!problem)
		problem = read_store(arena, &chat);
	/* For good: changing the policy back must not bring the answers back. */
	if (!problem && chat.outdated)
		unlink(chat.path);
	find_dormant(arena, checker, &project.answers);
	find_dormant(arena, checker, &chat.answers);
	saved->project = project.answers;
	saved->chat = chat.answers;
	return problem;
}

static const struct saved_answer *find(const struct saved_answers *saved, enum saved_kind kind,
                                       const struct endpoint *endpoint)
{
	const saved_answer_list *const stores[] = {&saved->project, &saved->chat};

	for (size_t i = 0; saved->counts && i < COUNT_OF(stores); i++)
		VECTOR_EACH(answer, *stores[i])
			if (answer->kind == kind &&
			    (!endpoint || domain_pattern_matches(answer->text, endpoint)))
				return answer;
	return NULL;
}

const struct saved_answer *saved_find(const struct saved_answers *saved, enum saved_kind kind)
{
	return find(saved, kind, NULL);
}

bool saved_allows_website(const struct saved_answers *saved, const struct endpoint *endpoint)
{
	return find(saved, SAVED_WEBSITE, endpoint) || find(saved, SAVED_EVERYTHING, NULL);
}

grant_list saved_grants(struct arena *arena, const struct saved_answers *saved)
{
	const saved_answer_list *const stores[] = {&saved->project, &saved->chat};
	grant_list grants = {0};

	for (size_t i = 0; saved->counts && i < COUNT_OF(stores); i++)
		VECTOR_EACH(answer, *stores[i])
			for (size_t at = 0; answer->kind == SAVED_GRANT && !answer->dormant &&
			                    at < answer->profile.grants.count;
			     at++)
				grant_add(arena, &grants, answer->profile.grants.items[at]);
	return grants;
}
