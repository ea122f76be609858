/*
 * Other programs that make a repository or install hooks. They are never proven, but with their
 * protected files listed they ask before they start, instead of stopping half way.
 */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/prover/touch.h"
#include "policy/rules/git_layout.h"

program_handler handle_new_project, handle_husky, handle_hook_installer;

/* Inside a repository, these make no other one unless they are told to. */
void handle_new_project(struct call *call, const struct command_line *line)
{
	const struct given_option *system = command_line_option(line, "--vcs");
	const char *name = line->operands.count ? line->operands.items[0].text : ".";
	const char *cwd = call->world->cwd;

	if (!name || !cwd || command_line_option(line, "--bare"))
		return;
	const char *folder = path_clean(call->arena, cwd, name);
	const char *top =
		call->request->roots->no_disk ? NULL : git_layout_around(call->arena, folder).top;
	if (system ? system->value.text && text_equal(system->value.text, "git") : !top)
		call_note(call, EFFECT_CREATE, path_join(call->arena, folder, ".git"),
		          call->invocation->span);
}

static void note_in_git_folder(struct call *call, const char *name)
{
	const char *cwd = call->world->cwd;
	const struct path_roots *roots = call->request->roots;
	const char *common = roots->no_disk ? path_join(call->arena, roots->workspace, ".git")
	                     : cwd          ? git_layout_around(call->arena, cwd).common
	                                    : NULL;

	if (common)
		call_note(call, EFFECT_WRITE, path_join(call->arena, common, name),
		          call->invocation->span);
}

void handle_husky(struct call *call, const struct command_line *line)
{
	if (line->options.count)
		return;
	note_in_git_folder(call, "config");
	call_note(call, EFFECT_WRITE, ".husky", call->invocation->span);
	call_note(call, EFFECT_WRITE, ".husky/_", call->invocation->span);
}

void handle_hook_installer(struct call *call, const struct command_line *line)
{
	(void)line;
	note_in_git_folder(call, "hooks/pre-commit");
}
