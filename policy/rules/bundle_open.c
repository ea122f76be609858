/* Picks the bundle for one run. Apart from the rest, since only polrun has a built-in one. */
#include "policy/rules/bundle.h"
#include "policy/rules/layer_files.h"

const char *bundle_open(struct arena *arena, const char *path, const struct path_roots *roots,
                        struct bundle *bundle)
{
	const char *problem;
	bool found;

	if (path) {
		problem = bundle_read(arena, path, bundle);
		if (!problem)
			problem = bundle_check_managed(arena, bundle, MANAGED_FOLDER);
		return problem ? bundle_refusal(arena, path, problem) : NULL;
	}
	problem = bundle_read_current(arena, roots, bundle, &found);
	if (problem || found)
		return problem;
	return bundle_decode_built_in(arena, default_bundle, default_bundle_size, bundle);
}
