/* env and the shells: programs that start a command in new surroundings. */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/prover/run.h"
#include "analyzer/prover/variables.h"

program_handler handle_env, handle_shell;

/* Gives the call the variable that a NAME=value word sets; false if the word is no such thing. */
static bool lend_assignment(struct call *call, const struct argument *word)
{
	const char *start = word->text ? word->text : word->prefix;
	const char *sign = start ? strchr(start, '=') : NULL;

	if (!sign)
		return false;
	const struct argument value = argument_from(word->text ? sign + 1 : NULL, word->span);
	call->world =
		variable_lend(call->prover, call->world,
	                      arena_strndup(call->arena, start, (size_t)(sign - start)), &value);
	return true;
}

void handle_env(struct call *call, const struct command_line *line)
{
	const struct argument *word = line->operands.items;
	size_t count = line->operands.count;

	call->prover->proof->complete &= !line->doubtful && !command_line_option(line, "-S");
	VECTOR_EACH(option, line->options) {
		if (text_equal(option->name, "-C") && option != command_line_option(line, "-C"))
			call_unproven(call, option->span, REASON_OPTION,
			              "env goes only to the folder of its last -C");
		if (text_equal(option->name, "-u"))
			call->world =
				variable_lend(call->prover, call->world,
			                      option->value.text ? option->value.text : "PATH",
			                      &(struct argument){.span = option->span});
	}
	if (count && word->text && text_equal(word->text, "-")) {
		call_unproven(call, word->span, REASON_VARIABLE,
		              "env - drops variables that programs obey");
		word++, count--;
	}
	for (; count && lend_assignment(call, word); count--)
		word++;
	VECTOR_EACH(choice, *(count ? &word->choices : &(const string_list){0}))
		if (strchr(*choice, '='))
			call->prover->proof->complete = false;
	if (count)
		call_start(call, word, count);
	else if (!command_line_option(line, "--version") && !command_line_option(line, "--help"))
		call_unproven(call, call->invocation->span, REASON_SECRET,
		              "env alone prints every variable, credentials too");
}

static const struct known_shell {
	const char *name;
	enum shell dialect;
	const char *obeyed[4]; /* variables that make it run other code, or read its script
	                          differently */
} shells[] = {
	{"bash", SHELL_BASH, {"BASH_ENV", "SHELLOPTS", "BASHOPTS", "POSIXLY_CORRECT"}},
	{"zsh", SHELL_ZSH, {NULL}},
	{"dash", SHELL_SH, {NULL}},
	{"sh", SHELL_SH, {"SHELLOPTS", "BASHOPTS"}},
};

static void check_variables(struct call *call, const struct known_shell *shell)
{
	for (size_t i = 0; i < COUNT_OF(shell->obeyed) && shell->obeyed[i]; i++) {
		const char *text;
		if (!call_variable(call, shell->obeyed[i], &text) || (text && *text))
			call_unproven(call, call->invocation->span, REASON_VARIABLE,
			              "%s is set, and changes what %s does", shell->obeyed[i],
			              shell->name);
	}
}

/* Reads the options, and returns how many words they are. */
static size_t read_options(struct call *call, const struct argument *words, size_t count,
                           bool *has_script)
{
	size_t at = 0;

	while (at < count && words[at].text && *words[at].text && strchr("-+", *words[at].text)) {
		const char *text = words[at].text;
		const size_t harmless = builtin_shell_options(words + at, count - at);
		const bool is_cluster = text[0] == '-' && text[1] != '-' && strchr(text, 'c');
		if (text_equal(text, "--"))
			return at + 1;
		*has_script |= is_cluster;
		if (!harmless && !(is_cluster && !text[1 + strspn(text + 1, "ceuxv")]) &&
		    !text_equal(text, "--norc") && !text_equal(text, "--noprofile")) {
			call_unproven(call, words[at].span, REASON_RUNS_CODE,
			              "%s %s may run other code, or read its script differently",
			              call->invocation->name, text);
			/* Other options may take the next word. */
			call->prover->proof->complete &= !text[1 + strspn(text + 1, "ceuxvlins")];
		}
		at += harmless ? harmless : 1;
	}
	return at;
}

static bool may_be_shell_option(const struct call *call, const struct argument *word)
{
	const string_list texts = value_texts(call->arena, word);

	VECTOR_EACH(text, texts)
		if (strchr("-+", **text))
			return true;
	return !texts.count;
}

/* bash looks for a script on PATH too, if its name has no slash. */
static bool may_be_found_on_path(struct call *call, const struct argument *script)
{
	const string_list texts = value_texts(call->arena, script);

	VECTOR_EACH(text, texts)
		if (!strchr(*text, '/') && lookup_finds(call->prover, *text))
			return true;
	return world_variable(call->world, "PATH");
}

/*
 * `sh -n FILE` only parses. False for any other form: zsh expands some words even then, an old dash
 * ignores -n beside -c, and so does any shell that reads a terminal.
 */
static bool only_parses(struct call *call, const struct argument *words, size_t count)
{
	bool has_n = false;

	for (; count && words->text && *words->text == '-' && words->text[1] &&
	       !words->text[1 + strspn(words->text + 1, "neuxv")];
	     words++, count--)
		has_n |= strchr(words->text, 'n') != NULL;
	if (!has_n || !count)
		return has_n && call->input_is_pipe;
	if (may_be_shell_option(call, words) || may_be_found_on_path(call, words))
		return false;
	call_touch(call, words, EFFECT_READ, 0);
	/* If it is no word at all, the next one takes its place. */
	return !words->many || count == 1;
}

void handle_shell(struct call *call, const struct command_line *line)
{
	const struct argument *words = call->invocation->arguments.items + 1;
	const size_t count = call->invocation->arguments.count - 1;
	const struct known_shell *shell = shells;
	bool has_script = false;

	(void)line;
	while (shell < shells + COUNT_OF(shells) - 1 &&
	       !text_equal(shell->name, call->invocation->name))
		shell++;
	if (count == 1 && words->text && text_equal(words->text, "--version"))
		return;
	if (shell->dialect != SHELL_ZSH && only_parses(call, words, count)) {
		check_variables(call, shell);
		return;
	}
	const size_t at = read_options(call, words, count, &has_script);
	if (has_script && at < count) {
		const struct argument *zeroth = at + 1 < count ? &words[at + 1] : words - 1;
		const size_t rest = at + 2 < count ? count - at - 2 : 0;
		if (argument_may_be_option(&words[at]) && value_is_known(&words[at]))
			call_unproven(call, words[at].span, REASON_VALUE,
			              "this script may be taken for an option");
		call_start_shell(call, shell->dialect, &words[at],
		                 call_positional(call->arena, *zeroth, words + count - rest, rest));
	} else if (at < count && words[at].text && !text_starts_with(words[at].text, "/dev/")) {
		call_note(call, EFFECT_READ, words[at].text, words[at].span);
		call_unproven(call, words[at].span, REASON_RUNS_CODE,
		              "%s is a script, and may do anything", words[at].text);
	} else {
		/* Never proven, since its commands can read the same input; but rules get to see
		 * them. */
		const struct argument script =
			argument_from(at < count ? NULL : call->input.text, call->invocation->span);
		call->input = (struct stream){0};
		call_start_shell(call, shell->dialect, &script, NULL);
		call_unproven(call, script.span, REASON_RUNS_CODE, "%s runs what it reads",
		              shell->name);
	}
	check_variables(call, shell);
}
