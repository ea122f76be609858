/* What the policy says about a host's own use of one file. */
#pragma once

#include "cmdcheck/hosts/host.h"
#include "cmdcheck/session/audit/audit.h"

enum file_action { FILE_READ, FILE_SEARCH, FILE_WRITE };

struct file_use {
	const struct host *host;
	enum file_action action;
	const char *path;     /* absolute, with its links still to be resolved */
	const char *glob;     /* of a search; or NULL */
	bool ignores_nothing; /* a search that doesn't obey .gitignore */
};

/* Whether it writes the host's `mode_record`. */
bool file_use_changes_mode(struct arena *arena, const struct path_roots *roots,
                           const struct file_use *use);
/* NULL if a command in the sandbox could do the same without a question. Sets `rule` if one
 * decides. */
const char *file_use_refusal(struct arena *arena, const struct checker *checker,
                             const struct file_use *use, const struct permission_rule **rule);
