/* What the build makes of the built-in descriptions. Each writer adds a whole file to `out`. */
#pragma once

#include "analyzer/catalogue/loader.h"

struct source {
	const char *name;
	const struct node *description;
};

struct generator {
	struct loader loader;
	struct tables tables;
	VECTOR(struct source) sources;
};

/* The tables, as C. */
void describe_tables(struct generator *generator, struct buffer *out);
/* For polc, as C: the programs whose allow rule doesn't cover all that their words do. */
void describe_wrappers(struct generator *generator, struct buffer *out);
/* For tests: a JSON line for each description, with its names, options and examples. */
void describe_json(struct generator *generator, struct buffer *out);
/* docs/programs.md. */
void describe_manual(struct generator *generator, struct buffer *out);
