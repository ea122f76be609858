/* Loading, saving and printing, for every subcommand. */
#include "base/file.h"
#include "compiler/cli/polc.h"
#include "policy/rules/layer_files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

int job_fail(struct job *job, int status, const char *format, ...)
{
	va_list values;

	va_start(values, format);
	const char *text = arena_vprintf(job->arena, format, values);
	va_end(values);
	buffer_printf(&job->messages, "polc: %s\n", text_visible(job->arena, text));
	return status;
}

const struct policy *job_load(struct job *job, const struct policy_request *layers)
{
	struct buffer findings = {.arena = job->arena};
	size_t errors = 0;
	const struct policy *policy = policy_load_on(job->arena, layers, &job->messages, &errors);

	if (policy->syscalls.count && !backend_validate(job->arena, policy, &findings)) {
		buffer_add_text(&job->messages, buffer_text(&findings));
		return NULL;
	}
	return errors ? NULL : policy;
}

bool job_names_layers(const struct job *job)
{
	const struct policy_request *layers = &job->layers;

	return layers->managed_files.count || layers->user_files.count ||
	       layers->project_files.count;
}

/* A pipe is taken only as the shell hands it over: opening a named one could wait for ever. */
static int read_file_or_stream(const char *file, struct buffer *content)
{
	static const char streams[] = "/dev/fd/";

	if (text_equal(file, "-") || text_equal(file, "/dev/stdin"))
		return file_read_descriptor(STDIN_FILENO, DOCUMENT_MAX_BYTES, content);
	const size_t digits = text_starts_with(file, streams) ? strlen(file) - strlen(streams) : 0;
	if (digits && digits < 5 && strspn(file + strlen(streams), "0123456789") == digits)
		return file_read_descriptor((int)strtol(file + strlen(streams), NULL, 10),
		                            DOCUMENT_MAX_BYTES, content);
	return file_read(file, DOCUMENT_MAX_BYTES, content);
}

bool job_read(struct job *job, const char *file, struct document *document)
{
	struct buffer content = {.arena = job->arena};
	const int error = read_file_or_stream(file, &content);

	if (error)
		report_file_error(&(struct report){.messages = &job->messages}, file,
		                  document_read_problem(job->arena, error));
	*document = document_of(file, &content);
	return !error;
}

bool job_document_is_managed(struct arena *arena, const struct document *document)
{
	struct buffer unheard = {.arena = arena};
	size_t errors = 0;
	bool managed_domains = false;
	const struct node *root = document_parse_on(arena, document, &unheard, &errors);
	const struct node *locked = node_find(root, "locked");
	const struct node *only = node_find(node_find(node_find(root, "sandbox"), "network"),
	                                    "allowManagedDomainsOnly");
	const struct node *enforce = node_find(root, "enforce"),
			  *ceiling = node_find(root, "maxMode");
	bool enforced = true;

	if ((enforce && node_boolean(enforce, &enforced) && !enforced) ||
	    (ceiling && ceiling->kind == NODE_SCALAR && !text_equal(ceiling->text, "full")))
		return true;
	return path_is_within(document->file, MANAGED_FOLDER) || (locked && locked->items.count) ||
	       (only && node_boolean(only, &managed_domains) && managed_domains);
}

bool job_file_is_managed(struct job *job, const char *file)
{
	struct buffer content = {.arena = job->arena};

	/* Loading it will say what is wrong with it. */
	if (file_read(file, DOCUMENT_MAX_BYTES, &content))
		return false;
	const struct document document = document_of(file, &content);
	return job_document_is_managed(job->arena, &document);
}

/* A pipe or a device, /dev/stdout among them, can only be written as it is. */
static int write_in_place(const char *path, const struct buffer *content)
{
	const int descriptor = open(path, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);

	if (descriptor < 0)
		return errno;
	const int error = file_write_all(descriptor, content->bytes, content->length);
	close(descriptor);
	return error;
}

int job_save(struct job *job, const char *path, unsigned permissions)
{
	char real[PATH_MAX];
	struct stat status;
	int error;

	if (!path || text_equal(path, "-") || text_equal(path, "/dev/stdout"))
		return 0;
	if (text_starts_with(path, "/dev/fd/") ||
	    (stat(path, &status) == 0 && !S_ISREG(status.st_mode)))
		error = write_in_place(path, &job->out);
	else
		error = file_replace(realpath(path, real) ? real : path, job->out.bytes,
		                     job->out.length, (mode_t)permissions);
	job->out.length = 0;
	return error ? job_fail(job, EXIT_SYSTEM, "can't write %s: %s", path, strerror(error)) : 0;
}

int job_add_yaml_key(struct buffer *out, const char *previous, const char *name)
{
	int indent = 0;

	for (const char *part = name;; indent += 2) {
		const int length = (int)strcspn(part, ".");
		if (!part[length]) {
			buffer_printf(out, "%*s%s:", indent, "", part);
			return indent;
		}
		if (strncmp(previous, name, (size_t)(part - name + length + 1)) != 0)
			buffer_printf(out, "%*s%.*s:\n", indent, "", length, part);
		part += length + 1;
	}
}

json_t *job_json_text(struct arena *arena, const char *text)
{
	return json_string(utf8_is_valid(text, strlen(text)) ? text : text_visible(arena, text));
}

void job_json_set(struct arena *arena, json_t *object, const char *name, json_t *value)
{
	for (const char *dot; (dot = strchr(name, '.')); name = dot + 1) {
		const char *section = arena_strndup(arena, name, (size_t)(dot - name));
		if (!json_object_get(object, section))
			json_object_set_new(object, section, json_object());
		object = json_object_get(object, section);
	}
	json_object_set_new(object, name, value);
}

void job_print_json(struct job *job, json_t *value)
{
	char *text = json_dumps(value, JSON_INDENT(2) | JSON_ENSURE_ASCII);

	json_decref(value);
	if (!text)
		arena_fail(job->arena);
	arena_defer(job->arena, free, text);
	buffer_printf(&job->out, "%s\n", text);
}
