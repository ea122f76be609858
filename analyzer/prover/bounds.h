/* Past any of these a command is unproven. docs/proofs.md lists them for users. */
#pragma once

enum {
	MAX_STEPS = 100000,     /* commands run and paths judged, on all paths together */
	MAX_WORDS = 10000,      /* from the braces or the wildcards of one word */
	MAX_TEXT = 1024 * 1024, /* bytes in one value, or from the braces of one word */
	MAX_WALK = 50000,       /* folder entries seen by all walks and wildcards together */
	MAX_LINKS = 40,         /* followed in one path, as in Linux */
	MAX_NESTING = 200,      /* commands, functions and wrappers inside one another */
	MAX_PASSES = 12,        /* over a loop or a pipeline, until nothing new turns up */
	MAX_VARIABLES = 256,    /* and functions */
	MAX_WORLDS = 16,        /* paths through the command that are kept apart */
	MAX_FILE = 1024 * 1024, /* bytes in a script or a git configuration file */
};
