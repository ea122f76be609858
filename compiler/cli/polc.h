/* What polc's subcommands share. */
#pragma once

#include "compiler/backends.h"
#include "policy/layers/json_hold.h"
#include "policy/layers/merge.h"

enum {
	EXIT_FINDING = 1, /* a test failed, something is looser, or --strict met a warning */
	EXIT_USAGE = 64,
	EXIT_BAD_POLICY = 65,
	EXIT_SYSTEM = 74,
};

/* One run of polc: its flags, and what it will print. */
struct job {
	struct arena *arena;
	struct path_roots roots;
	const char *cwd;
	struct policy_request layers;
	struct build_request build;
	const char *workspace, *output, *layer_kind;
	bool json, markdown, strict, trusted;
	string_list operands;
	struct buffer out;      /* for standard output */
	struct buffer messages; /* for standard error */
};

/* Each returns the exit status. */
int polc_build(struct job *job);
int polc_check(struct job *job);
int polc_show(struct job *job);
int polc_why(struct job *job);
int polc_diff(struct job *job);
int polc_test(struct job *job);
int polc_import(struct job *job);
int polc_export(struct job *job);
int polc_schema(struct job *job);

/* Adds "polc: …" to the messages, and returns the status. */
int job_fail(struct job *job, int status, const char *format, ...) PRINTF_LIKE(3, 4);
/* The policy, or NULL after every error has been reported, those in sandbox.syscalls too. */
const struct policy *job_load(struct job *job, const struct policy_request *layers);
/* Whether the command line names any layer. */
bool job_names_layers(const struct job *job);
/* Reads a file, "-" or the shell's <(…), or says why not. */
bool job_read(struct job *job, const char *file, struct document *document);
/* Whether a file uses what only a managed layer can. */
bool job_document_is_managed(struct arena *arena, const struct document *document);
bool job_file_is_managed(struct job *job, const char *file);
/* Moves job->out to the file of -o, which is replaced whole or not at all. */
int job_save(struct job *job, const char *path, unsigned permissions);
/* Has cmdcheck read proofs.programs, which only the analyzer understands. Returns a status. */
int job_check_programs(struct job *job, const struct policy *policy);

/* Adds "key:", after the headings of the sections that `previous` was not in; returns its depth. */
int job_add_yaml_key(struct buffer *out, const char *previous, const char *name);
/* A JSON string; bytes that aren't UTF-8 become escapes. */
json_t *job_json_text(struct arena *arena, const char *text);
/* Sets a member by its dotted name, making the objects on the way. It takes the value. */
void job_json_set(struct arena *arena, json_t *object, const char *name, json_t *value);
/* Moves the messages so far into a list of {severity, message, file, line, column}. */
json_t *job_take_findings(struct job *job);
/* Prints and releases the value. */
void job_print_json(struct job *job, json_t *value);
