/*
 * polc import: tells a file's format, has it read, and prints the policy. Each entry goes through
 * the loader's own checks, so the result loads.
 */
#include "compiler/cli/import/importer.h"
#include "policy/foreign/settings_file.h"

#include <ctype.h>

static void print_entry(struct buffer *out, const struct imported_entry *entry, int indent)
{
	const struct setting *setting = entry->setting;

	buffer_printf(out, "%*s- %s", indent, "", entry->message ? "rule: " : "");
	buffer_add_scalar(out, setting->rule.command ? setting->rule.written : setting->text);
	if (entry->message) {
		buffer_printf(out, "\n%*s  message: ", indent, "");
		buffer_add_scalar(out, entry->message);
	}
	buffer_add_char(out, '\n');
}

static bool has_locks(const struct importer *importer)
{
	VECTOR_EACH(entry, importer->entries)
		if (entry->setting->key == KEY_LOCKED)
			return true;
	return importer->chosen[KEY_MAX_MODE];
}

static void print_policy(struct buffer *out, const struct importer *importer)
{
	const char *previous = "";

	buffer_printf(out, "# Imported from %s. $WORKSPACE is the project in use.\n",
	              importer->format);
	if (has_locks(importer))
		buffer_add_text(out,
		                "# This file holds locks, so it loads only as a managed layer.\n");
	for (enum key_id key = 0; key < KEY_COUNT; key++) {
		const char *name = policy_keys[key].name;
		int indent = -1;
		if (importer->chosen[key]) {
			indent = job_add_yaml_key(out, previous, name);
			buffer_printf(out, " %s\n", importer->chosen[key]);
		}
		VECTOR_EACH(entry, importer->entries) {
			if (entry->setting->key != key)
				continue;
			if (indent < 0) {
				indent = job_add_yaml_key(out, previous, name);
				buffer_add_char(out, '\n');
			}
			print_entry(out, entry, indent + 2);
		}
		if (indent >= 0)
			previous = name;
	}
}

static const char *likely_cause(const char *text, size_t at)
{
	size_t before = at;

	while (before && isspace((unsigned char)text[before - 1]))
		before--;
	if (before && text[before - 1] == ',' && (text[at] == '}' || text[at] == ']'))
		return "; remove the comma before it";
	if (text[at] == '`')
		return "; remove the Markdown fence";
	return text[at] == '/' ? "; JSON has no comments" : "";
}

static bool has_one_of(const json_t *root, const char *const *keys, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (json_is_object(json_object_get(root, keys[i])) ||
		    json_is_array(json_object_get(root, keys[i])))
			return !json_object_get(root, "permissions") &&
			       !json_is_object(json_object_get(root, "sandbox"));
	return false;
}

static bool is_gemini(const json_t *root)
{
	static const char *const keys[] = {"tools",       "security",        "general",
	                                   "admin",       "coreTools",       "excludeTools",
	                                   "policyPaths", "adminPolicyPaths"};

	return has_one_of(root, keys, COUNT_OF(keys));
}

static int finish(struct job *job, const char *problem)
{
	return problem ? job_fail(job, EXIT_BAD_POLICY, "%s", problem) : 0;
}

static int read_json(struct job *job, struct importer *importer, const struct document *document)
{
	static const char *const srt_keys[] = {"filesystem", "network"};
	const char *text = document->text;
	json_error_t fault;
	/* Only Gemini CLI reads past comments. */
	json_t *root = json_hold(job->arena, json_loads(settings_without_comments(job->arena, text),
	                                                JSON_REJECT_DUPLICATES, NULL));

	if (is_gemini(root))
		return finish(job, import_gemini_settings(importer, root, text));
	root = json_hold(job->arena, json_loads(text, JSON_REJECT_DUPLICATES, &fault));
	if (json_is_object(root)) {
		(has_one_of(root, srt_keys, COUNT_OF(srt_keys)) ? import_srt
		                                                : import_claude)(importer, root);
		return 0;
	}
	const uint32_t at = root || fault.position < 1 ? 0 : (uint32_t)fault.position - 1;
	node_error(&job->messages, &(struct node){.document = document, .span = {at, at}},
	           "settings are a JSON object in UTF-8%s%s%s", root ? "" : ": ",
	           root ? "" : fault.text, likely_cause(text, at));
	return EXIT_BAD_POLICY;
}

static int read_records(struct job *job, struct importer *importer, const char *text,
                        enum rule_syntax syntax)
{
	static const char *const gemini_kinds[] = {"rule", "safety_checker"};
	rule_records records = {0};
	const char *problem = rule_file_parse(job->arena, importer->file, text, syntax, &records);

	if (problem)
		return finish(job, problem);
	if (!text[strspn(text, " \t\r\n")])
		return job_fail(job, EXIT_BAD_POLICY, "%s is empty", importer->file);
	VECTOR_EACH(record, records)
		if (syntax == SYNTAX_TOML && TEXT_IN(record->kind, gemini_kinds))
			return finish(job, import_gemini_policy(importer, &records));
	return finish(job, import_codex(importer, &records, syntax));
}

/* The name's ending tells the format. Without a known one, as for a pipe, the content does. */
static int read_source(struct job *job, struct importer *importer, struct document document)
{
	const size_t mark = text_starts_with(document.text, "\xEF\xBB\xBF") ? 3 : 0;
	const char *text = document.text += mark, *file = document.file;

	document.length -= mark;
	if (strlen(text) != document.length || !utf8_is_valid(text, document.length))
		return job_fail(job, EXIT_BAD_POLICY, "%s is not text in UTF-8; save it as UTF-8",
		                file);
	if (text_ends_with(file, ".rules") || text_ends_with(file, ".toml"))
		return read_records(job, importer, text,
		                    text_ends_with(file, ".toml") ? SYNTAX_TOML : SYNTAX_STARLARK);
	if (text_ends_with(file, ".json") || strchr("{/`", text[strspn(text, " \t\r\n")]) ||
	    !strchr(text, '='))
		return read_json(job, importer, &document);
	return read_records(job, importer, text,
	                    strstr(text, "_rule(") ? SYNTAX_STARLARK : SYNTAX_TOML);
}

int polc_import(struct job *job)
{
	struct buffer unheard = {.arena = job->arena};
	struct report report = {.messages = &unheard};
	struct layer layer = {.tier = TIER_USER, .place = {ANCHOR_WORKSPACE, ""}};
	struct importer importer = {.arena = job->arena,
	                            .job = job,
	                            .file = job->operands.items[0],
	                            .roots = job->roots,
	                            .reader = {job->arena, &importer.roots, &layer, &report},
	                            .chosen = {[KEY_VERSION] = "1"},
	                            .remarks = {.arena = job->arena}};
	struct document document;

	/* "../x" has a meaning only beside one project: the file's own, not the current one. */
	importer.roots.workspace = NULL;
	if (!job_read(job, importer.file, &document) || read_source(job, &importer, document))
		return EXIT_BAD_POLICY;
	print_policy(&job->out, &importer);
	if (job->out.length > DOCUMENT_MAX_BYTES) {
		job->out.length = 0;
		return job_fail(job, EXIT_BAD_POLICY,
		                "the policy would be past the limit of %d MiB",
		                DOCUMENT_MAX_BYTES >> 20);
	}
	buffer_add_text(&job->messages, buffer_text(&importer.remarks));
	const int status = job_save(job, job->output, 0644);
	if (status || !importer.restrictions_lost)
		return status;
	return job_fail(job, EXIT_FINDING,
	                "the policy was written, but lacks %zu of the file's restrictions",
	                importer.restrictions_lost);
}
