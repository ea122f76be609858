/* Deny and ask rules. They are read as widely as they can be: every spelling of a command counts.
 */
#include "analyzer/decision/pattern.h"
#include "analyzer/decision/trial.h"

#include <dirent.h>
#include <sys/stat.h>

enum { MOST_CHOICES = 64, MOST_WRAPPER_WORDS = 16, WALK_LIMIT = 20000, WALK_DEPTH = 64 };

/* Stand for a glob: all of its matches in a row, or unknown text. Other numbers pick one match. */
enum { ALL_CHOICES = -1, NO_CHOICE = -2 };

/* One way to read a command, and the most that a match on it shows. */
struct spelling {
	symbols subject;
	enum match weight;
	bool has_unknown;
	struct span span;
};

typedef VECTOR(struct spelling) spellings;

/* The words from `first` on, less those up to `resume`, with the program's folder dropped. */
struct cut {
	const struct invocation *command;
	size_t first, resume;
	enum match weight;
};

static void add_spelling(struct arena *arena, spellings *all, struct cut cut, int choice)
{
	struct spelling spelling = {.weight = cut.weight, .span = cut.command->span};
	const argument_list *arguments = &cut.command->arguments;

	for (size_t i = cut.first; i < arguments->count; i = i == cut.first ? cut.resume : i + 1) {
		const struct argument *word = &arguments->items[i];
		const size_t count = word->text || choice == NO_CHOICE ? 0 : word->choices.count;
		if (count == 0) {
			const bool is_program =
				i == cut.first && word->text && !strchr(word->text, ' ');
			spelling.has_unknown |= !word->text;
			subject_add(arena, &spelling.subject,
			            is_program ? path_last_name(word->text) : word->text);
		}
		for (size_t k = 0; k < count; k++)
			if (choice == ALL_CHOICES || k == (size_t)choice % count)
				subject_add(arena, &spelling.subject,
				            i == cut.first ? path_last_name(word->choices.items[k])
				                           : word->choices.items[k]);
	}
	VECTOR_PUSH(arena, *all, spelling);
}

static void add_cut(struct arena *arena, spellings *all, struct cut cut)
{
	size_t most = 0, globs = 0;

	VECTOR_EACH(word, cut.command->arguments) {
		globs += !word->text && word->choices.count > 1;
		most = !word->text && word->choices.count > most ? word->choices.count : most;
	}
	add_spelling(arena, all, cut, ALL_CHOICES);
	if (most > MOST_CHOICES || globs > 1)
		add_spelling(arena, all, cut, NO_CHOICE);
	for (size_t k = 0; most > 1 && most <= MOST_CHOICES && k < most; k++)
		add_spelling(arena, all, cut, (int)k);
}

/* As written, so that a rule such as `./scripts/ *` or `FOO=1 make` has something to match. */
static void add_as_written(struct arena *arena, spellings *all, const struct invocation *command,
                           bool with_assignments)
{
	struct spelling spelling = {.weight = MATCH_CERTAIN, .span = command->span};

	for (size_t i = 0; with_assignments && i < command->assigned.count; i++)
		subject_add(arena, &spelling.subject, command->assigned.items[i]);
	VECTOR_EACH(word, command->arguments)
		subject_add(arena, &spelling.subject, word->text);
	VECTOR_PUSH(arena, *all, spelling);
}

static void add_command(struct trial *trial, spellings *all, const struct invocation *command)
{
	const size_t subcommand = git_subcommand_index(command);
	const unsigned reasons = reasons_of(trial, command);

	add_cut(trial->arena, all, (struct cut){command, 0, 1, MATCH_CERTAIN});
	if (strchr(word_at(command, 0), '/'))
		add_as_written(trial->arena, all, command, false);
	if (command->assigned.count)
		add_as_written(trial->arena, all, command, true);
	if (subcommand > 1)
		add_cut(trial->arena, all, (struct cut){command, 0, subcommand, MATCH_CERTAIN});

	/* A program that the prover couldn't follow may start any tail of its words. */
	const bool launches = reasons && is_launcher(command->name);
	if (!launches && !(reasons & (REASON_BIT(PROGRAM) | REASON_BIT(RUNS_CODE))))
		return;
	for (size_t i = 1; i < command->arguments.count && i <= MOST_WRAPPER_WORDS; i++) {
		const char *word = word_at(command, i);
		if (launches || (*word && (*word == '/' || !strchr(word, '/'))))
			add_cut(trial->arena, all,
			        (struct cut){command, i, i + 1,
			                     launches ? MATCH_CERTAIN : MATCH_POSSIBLE});
	}
}

static enum match match_commands(struct trial *trial, const spellings *all,
                                 const struct permission_rule *rule, struct span *span)
{
	const symbols pattern = pattern_without_folder(pattern_read(trial->arena, rule->command));
	const bool everything = pattern.count == 1 && pattern.items[0] == SYMBOL_STAR;
	enum match best = everything               ? MATCH_CERTAIN
	                  : trial->proof->complete ? MATCH_NONE
	                                           : MATCH_POSSIBLE;

	*span = whole_span(trial);
	VECTOR_EACH(spelling, *all) {
		enum match match = MATCH_NONE;
		if (pattern_matches(trial->arena, &pattern, &spelling->subject, READ_LOOSELY))
			match = spelling->weight;
		else if (spelling->has_unknown &&
		         pattern_matches(trial->arena, &pattern, &spelling->subject,
		                         READ_FEARFULLY))
			match = MATCH_POSSIBLE;
		if (match > best) {
			best = match;
			*span = spelling->span;
		}
	}
	return best;
}

struct search {
	struct trial *trial;
	const struct permission_rule *rule;
	size_t visited;
};

static void close_folder(void *data)
{
	DIR **folder = data;

	if (*folder)
		closedir(*folder);
	*folder = NULL;
}

static bool covers(const struct search *search, const char *path)
{
	return path_pattern_depth(search->rule->path, &search->trial->checker->roots, path,
	                          CASE_FOLDED) >= 0;
}

/* A recursive read of what the sandbox masks is the prover's case, not a match. */
static bool is_masked(const struct search *search, const char *path)
{
	const struct trial *trial = search->trial;

	return search->rule->tool == TOOL_READ &&
	       access_to_read(&trial->policy->sandbox.filesystem, &trial->checker->roots, path)
	                       .outcome != ACCESS_GRANTED;
}

static enum match search_below(struct search *search, const char *path, unsigned depth)
{
	struct arena *arena = search->trial->arena;
	enum match best = MATCH_NONE;

	if (!path_pattern_reaches_below(search->rule->path, &search->trial->checker->roots, path,
	                                CASE_FOLDED))
		return MATCH_NONE;
	if (depth > WALK_DEPTH)
		return MATCH_POSSIBLE;
	DIR **folder = ARENA_NEW(arena, DIR *);
	arena_defer(arena, close_folder, folder);
	*folder = opendir(path);
	for (const struct dirent *entry; *folder && !best && (entry = readdir(*folder));) {
		if (text_equal(entry->d_name, ".") || text_equal(entry->d_name, ".."))
			continue;
		const char *below = path_join(arena, path, entry->d_name);
		if (++search->visited > WALK_LIMIT)
			best = MATCH_POSSIBLE;
		else if (covers(search, below))
			best = is_masked(search, below) ? MATCH_NONE : MATCH_CERTAIN;
		else if (entry->d_type == DT_DIR || entry->d_type == DT_UNKNOWN)
			best = search_below(search, below, depth + 1);
	}
	close_folder(folder);
	return best;
}

static bool concerns(const struct permission_rule *rule, const struct effect *effect)
{
	if (!effect->path || effect->kind == EFFECT_CONNECT || effect->kind == EFFECT_INSPECT)
		return false;
	if (effect->kind == EFFECT_MOUNT)
		return true;
	return effect_changes(effect) == (rule->tool == TOOL_EDIT);
}

/* The policy's own Read() denials are masks: there is nothing to search for. */
static bool is_mask(const struct trial *trial, const permission_rules *rules,
                    const struct permission_rule *rule)
{
	return rule->tool == TOOL_READ && rules == &trial->policy->permissions.deny;
}

static enum match match_paths(struct trial *trial, const permission_rules *rules,
                              const struct permission_rule *rule, struct span *span)
{
	struct search search = {trial, rule, 0};
	enum match best = MATCH_NONE;

	VECTOR_EACH(effect, trial->proof->effects) {
		if (!concerns(rule, effect))
			continue;
		enum match match = covers(&search, effect->path) ? MATCH_CERTAIN : MATCH_NONE;
		if (!match && effect->recursive && effect->kind != EFFECT_LIST &&
		    !is_mask(trial, rules, rule))
			match = search_below(&search, effect->path, 0);
		/* A search may well pass over that file, so a read below only asks. */
		if (match && rule->tool == TOOL_READ && !covers(&search, effect->path))
			match = MATCH_POSSIBLE;
		if (match > best) {
			best = match;
			*span = effect->span;
		}
	}
	return best;
}

enum match rules_catch(struct trial *trial, const permission_rules *rules, const char *kind,
                       struct ground *ground)
{
	spellings all = {0};
	enum match best = MATCH_NONE;

	if (rules->count == 0)
		return MATCH_NONE;
	VECTOR_EACH(each, trial->proof->invocations)
		add_command(trial, &all, *each);
	VECTOR_EACH(rule, *rules) {
		struct span span = {0};
		const enum match match = rule->tool == TOOL_BASH
		                                 ? match_commands(trial, &all, rule, &span)
		                                 : match_paths(trial, rules, rule, &span);
		if (match <= best)
			continue;
		best = match;
		*ground = ground_new(
			trial, arena_printf(trial->arena, "%s-rule", kind), span,
			match == MATCH_CERTAIN
				? "the %s rule %s matches"
				: "the %s rule %s may match: what runs here isn't fully known",
			kind, rule->written);
		ground->rule = rule->written;
		ground->origin = rule->origin;
	}
	return best;
}
