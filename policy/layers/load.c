/* Finds and reads the layer files. Where there is none, that costs four system calls. */
#include "base/file.h"
#include "policy/layers/merge.h"
#include "policy/layers/trusted_folders.h"
#include "policy/rules/layer_files.h"
#include "policy/rules/layer_text.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct loader {
	struct arena *arena;
	const struct policy_request *request;
	struct merged *merged;
	struct report report;
};

static void add_layer(struct loader *loader, enum tier tier, struct path_pattern place,
                      struct document text)
{
	struct layer *layer = ARENA_NEW(loader->arena, struct layer);
	struct document *document = ARENA_NEW(loader->arena, struct document);
	const struct layer_reader reader = {loader->arena, loader->merged->roots, layer,
	                                    &loader->report};

	*layer = (struct layer){tier, text.file, .place = place};
	*document = text;
	layer_read(&reader, document);
	VECTOR_PUSH(loader->arena, loader->merged->layers, layer);
}

static bool is_compared(const struct loader *loader, const char *file)
{
	return loader->request->compared && loader->request->compared->file == file;
}

static void add_file(struct loader *loader, enum tier tier, const char *file,
                     struct path_pattern place)
{
	struct buffer content = {.arena = loader->arena};

	if (is_compared(loader, file)) {
		add_layer(loader, tier, place, *loader->request->compared);
		return;
	}
	const int error = file_read(file, DOCUMENT_MAX_BYTES, &content);
	if (error)
		report_file_error(&loader->report, file,
		                  document_read_problem(loader->arena, error));
	/* A managed file that lost its content must not pass for one that asks for the defaults. */
	else if (tier < TIER_USER && layer_text_is_empty(buffer_text(&content)))
		report_file_error(&loader->report, file, LAYER_EMPTY_MANAGED);
	else
		add_layer(loader, tier, place, document_of(file, &content));
}

/* A file whose relative paths start from the folder that it is in. */
static void add_placed_file(struct loader *loader, enum tier tier, const char *file)
{
	struct arena *arena = loader->arena;
	const char *placed = is_compared(loader, file) ? loader->request->compared_place : file;
	char folder[PATH_MAX];

	if (realpath(strchr(placed, '/') ? path_parent(arena, placed) : ".", folder))
		add_file(loader, tier, file, path_pattern_of(arena, folder));
	else
		report_file_error(&loader->report, placed, document_read_problem(arena, errno));
}

/*
 * In a user namespace, such as polrun's, every owner but the user shows as the overflow uid, so
 * root can't be told from a stranger. There it is enough that the file isn't the user's own.
 */
static bool may_be_root(struct arena *arena, uid_t owner)
{
	struct buffer overflow = {.arena = arena}, map = {.arena = arena};

	if (owner == 0)
		return true;
	return owner != geteuid() && !file_read("/proc/sys/kernel/overflowuid", 64, &overflow) &&
	       owner == strtoul(buffer_text(&overflow), NULL, 10) &&
	       !file_read("/proc/self/uid_map", 65536, &map) &&
	       !strstr(buffer_text(&map), "4294967295");
}

static void require_root_owned(struct loader *loader, const char *path)
{
	struct stat status;

	/* Reading it will name what is wrong. */
	if (stat(path, &status) != 0)
		return;
	if (!may_be_root(loader->arena, status.st_uid))
		report_file_error(&loader->report, path, "a managed layer must be owned by root");
	else if (status.st_mode & (S_IWGRP | S_IWOTH))
		report_file_error(&loader->report, path,
		                  "a managed layer must be writable by root alone (chmod go-w)");
}

static void add_machine_layers(struct loader *loader)
{
	string_list files = {0};
	const char *problem = layer_managed_files(loader->arena, MANAGED_FOLDER, &files);

	if (problem)
		report_file_error(&loader->report, MANAGED_FOLDER, problem);
	if (!files.count)
		return;
	require_root_owned(loader, MANAGED_FOLDER);
	require_root_owned(loader, MANAGED_FOLDER "/policy.d");
	VECTOR_EACH(file, files) {
		require_root_owned(loader, *file);
		add_file(loader, TIER_MACHINE, *file,
		         path_pattern_of(loader->arena, path_parent(loader->arena, *file)));
	}
}

static bool is_named(const string_list *files, const char *file)
{
	struct stat wanted, status;

	VECTOR_EACH(named, *files)
		if (stat(*named, &status) == 0 && stat(file, &wanted) == 0 &&
		    status.st_dev == wanted.st_dev && status.st_ino == wanted.st_ino)
			return true;
	return false;
}

/* The bytes that are hashed are the bytes that are parsed; an untrusted file isn't even read. */
static struct folder_trust add_project_layer(struct loader *loader, const string_list *flagged)
{
	struct arena *arena = loader->arena;
	const char *file = layer_project_file(arena, loader->merged->roots);
	struct buffer content = {.arena = arena};
	struct trust_record record;
	const char *problem = trust_read(arena, loader->merged->roots, &record);

	if (problem)
		report_file_error(&loader->report, loader->merged->roots->workspace, problem);
	struct folder_trust trust = {record.level, false, record.level == TRUST_READ_ONLY};
	if (loader->merged->roots->no_disk) {
		/* It may hold restrictions, so going on without it could approve too much. */
		if (record.has_policy && !flagged->count)
			report_file_error(
				&loader->report, file,
				"this trusted policy can't be read without the disk: name "
				"a copy with --project");
		return trust;
	}
	const bool exists = file && layer_file_exists(file);
	if (record.level != TRUST_NONE) {
		trust.changed = exists != record.has_policy;
		if (exists && !trust.changed)
			trust.changed = file_read(file, DOCUMENT_MAX_BYTES, &content) ||
			                !digest_equal(record.policy, sha256(buffer_text(&content),
			                                                    content.length));
	}
	if (trust.changed)
		trust.level = TRUST_NONE;
	if (!exists || is_named(flagged, file))
		return trust;
	if (trust.level != TRUST_NONE)
		add_layer(loader, TIER_PROJECT, (struct path_pattern){ANCHOR_WORKSPACE, ""},
		          document_of(file, &content));
	else
		buffer_printf(loader->report.messages, "%s: warning: not used, as %s\n",
		              text_visible(arena, file),
		              trust.changed ? "it changed after cmdcheck trust was run"
		                            : "the folder isn't trusted; see cmdcheck trust");
	return trust;
}

const struct policy *policy_load_on(struct arena *arena, const struct policy_request *request,
                                    struct buffer *messages, size_t *errors)
{
	struct loader loader = {
		arena, request, ARENA_NEW(arena, struct merged), {.messages = messages}};
	const char *user_file = layer_user_file(arena, request->roots);
	const bool reads_own = !request->flags_only && !request->trial;
	struct folder_trust trust = {.level = request->trial == TRIAL_TRUSTED ? TRUST_FULL
	                                                                      : TRUST_NONE};

	loader.merged->roots = request->roots;
	loader.merged->portable = request->portable;
	loader.merged->enforces_all = request->trial != TRIAL_NONE;
	if (reads_own)
		add_machine_layers(&loader);
	VECTOR_EACH(file, request->managed_files)
		add_placed_file(&loader, TIER_MANAGED_FLAG, *file);
	if (reads_own && layer_file_exists(user_file))
		add_file(&loader, TIER_USER, user_file,
		         (struct path_pattern){ANCHOR_CONFIG, "cmdcheck"});
	VECTOR_EACH(file, request->user_files)
		add_placed_file(&loader, TIER_USER, *file);
	if (reads_own)
		trust = add_project_layer(&loader, &request->project_files);
	VECTOR_EACH(file, request->project_files)
		add_file(&loader, TIER_PROJECT, *file, (struct path_pattern){ANCHOR_WORKSPACE, ""});
	merge_layers(arena, loader.merged, &loader.report);
	*errors += loader.report.errors;
	const struct policy *policy = policy_settle(arena, loader.merged, trust);
	return reads_own ? trusted_folders_open(arena, policy) : policy;
}

const struct policy *policy_load(struct arena *arena, const struct policy_request *request,
                                 struct buffer *messages)
{
	size_t errors = 0;
	const struct policy *policy = policy_load_on(arena, request, messages, &errors);

	return errors ? NULL : policy;
}
