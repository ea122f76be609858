#include "analyzer/decision/git/leave_out.h"

#include "analyzer/decision/git/query.h"
#include "policy/rules/git_layout.h"

/* Each `git add` of a line has it judged once more, and makes it longer. */
enum { LONGEST_LINE = 16 << 10 };

/* The `git add` that a reason is about, if words can be added to its text; or NULL. */
static const struct invocation *adding_command(const struct evaluation *eval, struct span span)
{
	VECTOR_EACH(each, eval->proof->invocations)
		if ((*each)->span.start == span.start && !(*each)->wrapper &&
		    (text_equal(git_subcommand(*each), "add") ||
		     text_equal(git_subcommand(*each), "stage")))
			return *each;
	return NULL;
}

/* The pathspecs that exclude the secrets. NULL if the command asks for one of them by name. */
static const char *exclusions(struct evaluation *eval, const struct invocation *command)
{
	struct arena *arena = eval->arena;
	const char *folder = git_query_folder(arena, command);
	const char *top = folder ? git_layout_around(arena, folder).top : NULL;
	struct buffer words = {.arena = arena};
	bool has_operand = false;

	if (!top || strlen(eval->question->command) > LONGEST_LINE)
		return NULL;
	folder = roots_resolve(arena, folder);
	for (size_t i = git_subcommand_index(command) + 1; i < command->arguments.count; i++) {
		const char *word = invocation_word(command, i);
		if (text_starts_with(word, "--pathspec") ||
		    text_is_one_of(path_clean(arena, folder, word), eval->git_secret_files.items,
		                   eval->git_secret_files.count))
			return NULL;
		has_operand |= *word != '-';
	}
	/* Exclusions alone would narrow `git add -A` to the working folder. */
	buffer_add_text(&words, has_operand ? "" : " :/");
	VECTOR_EACH(path, eval->git_secret_files) {
		if (!path_is_within(*path, top))
			return NULL;
		const char *word =
			arena_printf(arena, ":(top,exclude,literal)%s", *path + strlen(top) + 1);
		/* It is excluded already, so it comes in by some other way. */
		for (size_t i = 0; i < command->arguments.count; i++)
			if (text_equal(invocation_word(command, i), word))
				return NULL;
		buffer_printf(&words, " %s", text_shell_quoted(arena, word));
	}
	return buffer_text(&words);
}

static bool is_about_taking_in(const struct decision_reason *reason)
{
	return text_equal(reason->code, "git-secret") || text_equal(reason->code, "git-unchecked");
}

void git_offer_to_leave_out(struct evaluation *eval, decision_reasons *reasons,
                            struct profile *profile)
{
	struct arena *arena = eval->arena;

	/* Without a sandbox, a host may run the line as it was typed. */
	if (!eval->git_secret_files.count ||
	    eval->git_secret_files.count != eval->git_secrets->count || profile->command ||
	    profile->filesystem == PROFILE_NONE)
		return;
	const struct span span = eval->git_secrets->items[0].span;
	const struct invocation *command = adding_command(eval, span);
	const char *words = command ? exclusions(eval, command) : NULL;
	if (!words)
		return;
	struct question question = *eval->question;
	const int end = (int)command->arguments.items[command->arguments.count - 1].span.end;
	question.command = arena_printf(arena, "%.*s%s%s", end, question.command, words,
	                                question.command + end);
	question.length = strlen(question.command);
	question.for_card = true;
	const struct answer *without = checker_answer(arena, eval->checker, &question);
	struct decision_reason offer =
		reason_new(eval, "git-leaves-out", span,
	                   "git would take in secrets, so a yes goes on without these files");
	VECTOR_EACH(path, eval->git_secret_files)
		VECTOR_PUSH(arena, offer.details, evaluation_shown_path(eval, *path));
	VECTOR_EACH(reason, without->reasons) {
		/* A later `git add` of the line has made its own offer. */
		if (without->decision == DECISION_DENY ||
		    (is_about_taking_in(reason) && !without->profile.command))
			return;
		VECTOR_EACH(name, reason->details)
			if (text_equal(reason->code, offer.code) &&
			    !text_is_one_of(*name, offer.details.items, offer.details.count))
				VECTOR_PUSH(arena, offer.details, *name);
	}
	*profile = without->profile;
	profile->command = profile->command ? profile->command : question.command;
	VECTOR_PUSH(arena, *reasons, offer);
	memmove(reasons->items + 2, reasons->items + 1, (reasons->count - 2) * sizeof offer);
	reasons->items[1] = offer;
}
