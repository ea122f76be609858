#include "cmdcheck/session/bundle.h"

#include "analyzer/decision/child.h"
#include "base/file.h"
#include "base/version.h"
#include "policy/rules/bundle.h"
#include "policy/rules/layer_files.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { POLC_SECONDS = 60, MOST_BUILDS = 20 };

static void add_each(struct arena *arena, string_list *words, const char *flag,
                     const string_list *values)
{
	VECTOR_EACH(value, *values) {
		VECTOR_PUSH(arena, *words, flag);
		VECTOR_PUSH(arena, *words, *value);
	}
}

static struct child_request build_request(struct arena *arena, const struct checker *checker,
                                          const string_list *flags)
{
	struct child_request request = {.seconds = POLC_SECONDS, .limit = BUNDLE_SIZE_LIMIT};

	VECTOR_PUSH(arena, request.arguments, child_tool_path(arena, checker, "polc"));
	VECTOR_PUSH(arena, request.arguments, "build");
	if (checker->roots.workspace)
		VECTOR_PUSH(arena, request.arguments,
		            arena_printf(arena, "--workspace=%s", checker->roots.workspace));
	VECTOR_EACH(flag, *flags)
		VECTOR_PUSH(arena, request.arguments, *flag);
	return request;
}

static const char *build(struct arena *arena, const struct checker *checker,
                         const string_list *flags)
{
	struct child_request request = build_request(arena, checker, flags);
	struct buffer output = {.arena = arena};

	request.with_errors = true;
	if (child_capture(request, &output) == 0)
		return NULL;
	return output.length ? arena_printf(arena, "polc build failed:\n%s", buffer_text(&output))
	                     : "polc build didn't run: polc must be installed beside cmdcheck";
}

static bool is_still_at(int descriptor, const char *path)
{
	struct stat opened, named;

	if (stat(path, &named) != 0)
		return descriptor < 0;
	return fstat(descriptor, &opened) == 0 && opened.st_ino == named.st_ino;
}

static void close_descriptor(void *descriptor)
{
	close(*(int *)descriptor);
}

/*
 * Other agents may replace the current bundle, or change the policy, at any moment. So polrun gets
 * a descriptor of the very file that was found fresh. `*found` stays NULL for the built-in bundle.
 */
static const char *open_current(struct arena *arena, const struct checker *checker,
                                const char **found)
{
	int *descriptor = ARENA_NEW(arena, int);
	const char *problem = NULL;

	for (int builds = 0; !problem; builds++) {
		const char *path = layer_current_bundle(arena, &checker->roots);
		*descriptor = open(path, O_RDONLY | O_NONBLOCK);
		if (bundle_is_current(arena, &checker->roots) && is_still_at(*descriptor, path)) {
			arena_defer(arena, close_descriptor, descriptor);
			*found = *descriptor < 0 ? NULL
			                         : arena_printf(arena, "/dev/fd/%d", *descriptor);
			return NULL;
		}
		close(*descriptor);
		problem = builds < MOST_BUILDS ? build(arena, checker, &(string_list){0})
		                               : "the policy keeps changing while it is compiled";
	}
	return problem;
}

/* Layer flags get a bundle of their own, named by its content, and leave the current one alone. */
static const char *find_by_content(struct arena *arena, const struct checker *checker,
                                   string_list flags, const char **path)
{
	const char *folder = path_join(arena, checker->roots.state, "cmdcheck/bundles");
	struct buffer key = {.arena = arena};
	struct bundle bundle;

	buffer_printf(&key, "%s%s", CMDCHECK_VERSION, policy_hash(arena, checker->policy));
	for (size_t i = 0; i < flags.count; i += 2) {
		buffer_add_text(&key, flags.items[i]);
		file_read(flags.items[i + 1], BUNDLE_SIZE_LIMIT, &key);
	}
	*path = arena_printf(arena, "%s/%.32s.bundle", folder,
	                     digest_hex(arena, sha256(key.bytes, key.length)));
	if (!bundle_read(arena, *path, &bundle) &&
	    !bundle_check_managed(arena, &bundle, MANAGED_FOLDER))
		return NULL;
	file_make_folders(folder, 0700);
	VECTOR_PUSH(arena, flags, "-o");
	VECTOR_PUSH(arena, flags, *path);
	return build(arena, checker, &flags);
}

/* No path leads to it, so no command can change it. */
static int open_nameless_file(void)
{
#ifdef __linux__
	return memfd_create("bundle", 0);
#else
	FILE *stream = tmpfile();
	const int file = stream ? dup(fileno(stream)) : -1;

	if (stream)
		fclose(stream);
	return file;
#endif
}

/* For a state folder that is full or read-only. The bundle lasts for this one command. */
static bool build_unsaved(struct arena *arena, const struct checker *checker, string_list flags,
                          const char **path)
{
	struct buffer bundle = {.arena = arena};
	int *file = ARENA_NEW(arena, int);

	VECTOR_PUSH(arena, flags, "-o");
	VECTOR_PUSH(arena, flags, "-");
	if (child_capture(build_request(arena, checker, &flags), &bundle) != 0 ||
	    (*file = open_nameless_file()) < 0)
		return false;
	arena_defer(arena, close_descriptor, file);
	*path = arena_printf(arena, "/dev/fd/%d", *file);
	return file_write_all(*file, bundle.bytes, bundle.length) == 0 &&
	       lseek(*file, 0, SEEK_SET) == 0;
}

const char *bundle_add_flags(struct arena *arena, const struct checker *checker, string_list *words)
{
	const struct checker_options *options = &checker->options;
	string_list layers = {0};
	const char *path = NULL;

	add_each(arena, &layers, "--managed", &options->managed_files);
	add_each(arena, &layers, "--policy", &options->user_files);
	add_each(arena, &layers, "--project", &options->project_files);
	const char *problem = layers.count ? find_by_content(arena, checker, layers, &path)
	                                   : open_current(arena, checker, &path);
	if (problem && build_unsaved(arena, checker, layers, &path))
		problem = NULL;
	if (path)
		VECTOR_PUSH(arena, *words, arena_printf(arena, "--bundle=%s", path));
	if (checker->roots.workspace)
		VECTOR_PUSH(arena, *words,
		            arena_printf(arena, "--workspace=%s", checker->roots.workspace));
	return problem;
}
