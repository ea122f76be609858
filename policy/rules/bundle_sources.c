/* Holds a bundle's sources against the layer files that are on this machine now. */
#include "base/file.h"
#include "policy/rules/bundle.h"
#include "policy/rules/layer_files.h"
#include "policy/rules/layer_text.h"
#include "policy/rules/shared_folders.h"

#include <errno.h>

static bool is_managed(const struct bundle_source *source)
{
	return source->kind == SOURCE_MANAGED || source->kind == SOURCE_MANAGED_FLAG;
}

static int hash_file(struct buffer *content, const char *path, struct digest *digest)
{
	const int error = file_read(path, BUNDLE_SIZE_LIMIT, content);

	*digest = sha256(content->bytes, content->length);
	return error;
}

const char *bundle_add_source(struct arena *arena, enum source_kind kind, const char *path,
                              bundle_sources *sources)
{
	struct bundle_source source = {.kind = kind, .path = path};
	struct buffer content = {.arena = arena};
	const int error = hash_file(&content, path, &source.digest);

	if (error)
		return arena_printf(arena, "can't read %s: %s", text_visible(arena, path),
		                    error == EINVAL ? "not a regular file" : strerror(error));
	if (is_managed(&source) && layer_text_is_empty(buffer_text(&content)))
		return arena_printf(arena, "%s: " LAYER_EMPTY_MANAGED, text_visible(arena, path));
	VECTOR_PUSH(arena, *sources, source);
	return NULL;
}

static const char *add_managed(struct arena *arena, const char *folder, bundle_sources *sources)
{
	string_list files = {0};
	const char *problem = layer_managed_files(arena, folder, &files);

	for (size_t i = 0; i < files.count && !problem; i++)
		problem = bundle_add_source(arena, SOURCE_MANAGED, files.items[i], sources);
	return problem;
}

const char *bundle_survey(struct arena *arena, const char *managed_folder,
                          const struct path_roots *roots, bundle_sources *sources)
{
	const char *trust = layer_trust_file(arena, roots);
	const bool has_trust = trust && layer_file_exists(trust);
	const char *const files[] = {
		layer_user_file(arena, roots),
		has_trust ? trust : NULL,
		has_trust ? layer_project_file(arena, roots) : NULL,
	};
	const char *problem = add_managed(arena, managed_folder, sources);

	for (size_t i = 0; i < COUNT_OF(files) && !problem; i++)
		if (files[i] && layer_file_exists(files[i]))
			problem = bundle_add_source(arena, SOURCE_DISCOVERED, files[i], sources);
	const shared_folders others =
		has_trust ? shared_folders_list(arena, roots) : (shared_folders){0};
	for (size_t i = 0; i < others.count && !problem; i++)
		problem = bundle_add_source(arena, SOURCE_DISCOVERED, others.items[i].trust_file,
		                            sources);
	return problem;
}

/* Content alone counts, so that an administrator can build on one machine for all the others. */
const char *bundle_check_managed(struct arena *arena, const struct bundle *bundle,
                                 const char *managed_folder)
{
	bundle_sources here = {0};
	const char *problem = add_managed(arena, managed_folder, &here);
	const bundle_sources *built = &bundle->sources;
	size_t next = 0;

	if (problem)
		return problem;
	VECTOR_EACH(file, here) {
		while (next < built->count &&
		       !(is_managed(&built->items[next]) &&
		         digest_equal(built->items[next].digest, file->digest)))
			next++;
		if (next++ == built->count)
			return arena_printf(arena,
			                    "it was made without this machine's managed layer (%s)",
			                    text_visible(arena, file->path));
	}
	return NULL;
}

static const struct bundle_source *find_twin(const bundle_sources *sources,
                                             const struct bundle_source *wanted)
{
	VECTOR_EACH(source, *sources)
		if (source->kind == wanted->kind && text_equal(source->path, wanted->path))
			return source;
	return NULL;
}

static const char *stale(struct arena *arena, const struct bundle_source *source, const char *how)
{
	return arena_printf(arena, "it is stale: %s %s", text_visible(arena, source->path), how);
}

const char *bundle_check_fresh(struct arena *arena, const struct bundle *bundle,
                               const bundle_sources *survey)
{
	VECTOR_EACH(file, *survey)
		if (!find_twin(&bundle->sources, file))
			return stale(arena, file,
			             file->kind == SOURCE_MANAGED ? "is a new managed layer"
			                                          : "is new");
	VECTOR_EACH(source, bundle->sources) {
		const struct bundle_source *file = find_twin(survey, source);
		const bool by_flag =
			source->kind == SOURCE_FLAG || source->kind == SOURCE_MANAGED_FLAG;
		struct buffer content = {.arena = arena};
		struct digest now;

		if (file)
			now = file->digest;
		else if (!by_flag || hash_file(&content, source->path, &now) != 0)
			return stale(arena, source, "is gone");
		if (!digest_equal(now, source->digest))
			return stale(arena, source, "has changed");
	}
	return bundle->other_defaults ? "it is stale: a polc with other defaults made it" : NULL;
}

const char *bundle_read(struct arena *arena, const char *path, struct bundle *bundle)
{
	struct buffer content = {.arena = arena};
	const int error = file_read(path, BUNDLE_SIZE_LIMIT, &content);

	if (error == EFBIG)
		return arena_printf(arena, "it is larger than the limit of %d MiB",
		                    BUNDLE_SIZE_LIMIT >> 20);
	if (error)
		return error == EINVAL ? "it is not a regular file" : strerror(error);
	return bundle_decode(arena, content.bytes, content.length, bundle);
}

const char *bundle_read_current(struct arena *arena, const struct path_roots *roots,
                                struct bundle *bundle, bool *found)
{
	const char *path = layer_current_bundle(arena, roots);
	bundle_sources survey = {0};
	const char *problem = bundle_survey(arena, MANAGED_FOLDER, roots, &survey);

	*found = layer_file_exists(path);
	if (problem)
		return problem;
	if (!*found && survey.count == 0)
		return NULL;
	if (!*found)
		return arena_printf(arena, "no bundle has been made from %s; run polc build",
		                    text_visible(arena, survey.items[0].path));
	problem = bundle_read(arena, path, bundle);
	if (!problem)
		problem = bundle_check_fresh(arena, bundle, &survey);
	return problem ? bundle_refusal(arena, path, problem) : NULL;
}

const char *bundle_refusal(struct arena *arena, const char *path, const char *problem)
{
	return arena_printf(arena, "can't use the bundle %s: %s; run polc build",
	                    text_visible(arena, path), problem);
}

bool bundle_is_current(struct arena *arena, const struct path_roots *roots)
{
	struct bundle bundle = {0};
	bool found;

	return !bundle_read_current(arena, roots, &bundle, &found);
}
