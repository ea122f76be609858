/* cmdcheck trust: trusts this folder, and pins its project policy by content. */
#include "analyzer/decision/saved/store.h"
#include "base/file.h"
#include "base/json_text.h"
#include "cmdcheck/cli/cli.h"
#include "cmdcheck/cli/terminal.h"
#include "policy/rules/layer_files.h"
#include "policy/rules/shared_folders.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { POLICY_LIMIT = 16 << 20 };

static const char help[] =
	"Usage: cmdcheck trust [OPTIONS] [--read-only] [--private] [--revoke | --list] [DIR]\n"
	"\n"
	"Trusts the workspace. Its .cmdcheck/policy.yaml is shown, and counts for as long as its\n"
	"content stays the same. Commands in one trusted folder can reach the others.\n"
	"\n"
	"  --read-only       commands run here, but can't write; other folders only read it\n"
	"  --private         it neither reaches other trusted folders nor is reached from them\n"
	"  --revoke          stop trusting it\n"
	"  --list            show every trusted folder\n"
	"\n"
	"Examples:\n"
	"  cmdcheck trust\n"
	"  cmdcheck trust --read-only ~/src/someone-elses\n";

static void insist(const char *problem)
{
	if (problem)
		cli_fail(EXIT_BAD_INPUT, "%s", problem);
}

static void set_shared(struct arena *arena, const struct path_roots *roots, bool shared)
{
	const char *mark = shared_folder_mark(arena, roots);
	const int error =
		shared ? file_replace(mark, roots->workspace, strlen(roots->workspace), 0600)
		: unlink(mark) == 0 || errno == ENOENT ? 0
						       : errno;

	if (error)
		cli_fail(EXIT_BAD_INPUT, "%s: %s", mark, strerror(error));
}

static bool is_shared(struct arena *arena, struct path_roots roots, const char *folder)
{
	roots.workspace = folder;
	return layer_file_exists(shared_folder_mark(arena, &roots));
}

static void list(struct buffer *out, const struct path_roots *roots, bool json)
{
	trust_records records = {0};

	insist(trust_list(out->arena, roots, &records));
	buffer_add_text(out, json            ? "{\"version\": 1, \"folders\": ["
	                     : records.count ? ""
	                                     : "No folder is trusted.\n");
	VECTOR_EACH(record, records) {
		const char *level = record->level == TRUST_FULL ? "full" : "read-only";
		const bool shared = is_shared(out->arena, *roots, record->folder);
		if (!json) {
			buffer_printf(out, "%-9s  %s%s\n", level,
			              text_visible(out->arena, record->folder),
			              shared ? "" : " (private)");
			continue;
		}
		buffer_printf(out, "%s{\"level\": \"%s\", \"folder\": ",
		              record == records.items ? "" : ", ", level);
		buffer_add_json(out, record->folder);
		buffer_add_text(out, ", \"policy\": ");
		buffer_add_json(out,
		                record->has_policy ? digest_hex(out->arena, record->policy) : NULL);
		buffer_printf(out, ", \"shared\": %s}", shared ? "true" : "false");
	}
	buffer_add_text(out, json ? "]}\n" : "");
}

/* Trusting a policy that doesn't load would stop every command in the folder. */
static void vet(struct arena *arena, const struct path_roots *roots, const char *file)
{
	struct policy_request request = {.roots = roots, .flags_only = true};
	struct buffer messages = {.arena = arena};

	VECTOR_PUSH(arena, request.project_files, file);
	const bool loads = policy_load(arena, &request, &messages) != NULL;
	fputs(buffer_text(&messages), stderr);
	if (!loads)
		cli_fail(EXIT_BAD_INPUT, "not trusted: its policy has errors");
}

static void grant(struct buffer *out, const struct path_roots *roots, enum trust_level level,
                  bool shared, bool quiet)
{
	struct arena *arena = out->arena;
	const char *file = layer_project_file(arena, roots);
	struct buffer policy = {.arena = arena};
	const bool has_policy = layer_file_exists(file);
	const int error = has_policy ? file_read(file, POLICY_LIMIT, &policy) : 0;

	if (error)
		cli_fail(EXIT_BAD_INPUT, "%s: %s", file, strerror(error));
	if (has_policy)
		vet(arena, roots, file);
	if (!shared)
		set_shared(arena, roots, false);
	insist(trust_grant(arena, roots, level, has_policy ? &policy : NULL));
	if (shared)
		set_shared(arena, roots, true);
	if (quiet)
		return;
	buffer_printf(out, "Trusted%s: %s\n", level == TRUST_FULL ? "" : ", read-only",
	              text_visible(arena, roots->workspace));
	if (shared)
		buffer_printf(
			out,
			"Commands in your other trusted folders can %s it; --private keeps it apart.\n",
			level == TRUST_FULL ? "read and change" : "read");
	buffer_add_text(
		out,
		has_policy
			? "This policy counts until .cmdcheck/policy.yaml changes:\n"
			: "It has no .cmdcheck/policy.yaml; one that appears later won't count.\n");
	terminal_add_quoted_block(out, buffer_text(&policy), policy.length);
}

static void remove_automatic(struct arena *arena, const struct checker *checker)
{
	const struct saved_answer answers[] = {
		{SAVED_PROJECT, "", .folder = ""},
		{SAVED_AUTO, policy_mode_names[MODE_SMART], .folder = ""},
		{SAVED_AUTO, policy_mode_names[MODE_MANUAL], .folder = ""}};

	for (size_t i = 0; i < COUNT_OF(answers); i++)
		insist(saved_remove(arena, checker, STORE_PROJECT, &answers[i]));
}

int cli_trust_main(struct arena *arena, int argc, char **argv)
{
	bool read_only = false, apart = false, revoke = false, listing = false;
	const struct cli_flag flags[] = {{"read-only", .given = &read_only},
	                                 {"private", .given = &apart},
	                                 {"revoke", .given = &revoke},
	                                 {"list", .given = &listing}};
	struct cli_options options = cli_parse(
		arena, argc, argv,
		&(struct cli_syntax){help, CLI_JSON | CLI_CHECKER, flags, COUNT_OF(flags), 1});
	struct buffer out = {.arena = arena};

	if ((read_only || apart) + revoke + listing > 1)
		cli_fail(EXIT_USAGE, "--revoke and --list each go alone");
	if (options.operands.count)
		options.checker.workspace = options.operands.items[0];
	const struct checker *checker = cli_locate_checker(arena, &options);
	const struct path_roots *roots = &checker->roots;
	if (!listing && !roots->workspace)
		cli_fail(EXIT_BAD_INPUT,
		         "HOME and the folders above it can't be trusted: go to a project");
	if (revoke) {
		insist(trust_revoke(arena, roots));
		set_shared(arena, roots, false);
		remove_automatic(arena, checker);
		if (!options.json)
			buffer_printf(&out, "Not trusted: %s\n",
			              text_visible(arena, roots->workspace));
	} else if (!listing) {
		grant(&out, roots, read_only ? TRUST_READ_ONLY : TRUST_FULL, !apart, options.json);
	}
	if (listing || options.json)
		list(&out, roots, options.json);
	cli_print(&out);
	return EXIT_SUCCESS;
}
