/* The table of builtins, and those that steer the shell or start other commands. */
#include "analyzer/prover/builtins.h"

#include <stdlib.h>

void builtin_refuse_word(struct call *call, const struct argument *word)
{
	if (word->text)
		call_unproven(call, word->span, REASON_OPTION, "%s %s is not described",
		              call->invocation->name, word->text);
	else
		call_unproven(
			call, word->span, REASON_VALUE,
			"this isn't known until the command runs, and may change what %s does",
			call->invocation->name);
}

/* zsh evaluates a status, a count or a process as arithmetic. */
static void expect_integers(struct call *call)
{
	builtin_is_silent(call);
	for (size_t i = 0; i < builtin_word_count(call); i++)
		if (!(value_traits(&builtin_words(call)[i]) & TRAIT_INTEGER))
			builtin_refuse_word(call, &builtin_words(call)[i]);
}

/* With words, an error in expanding them may make it fail. */
static void builtin_status(struct call *call)
{
	builtin_is_silent(call);
	call->steered = !builtin_word_count(call);
	worlds_add(call->arena,
	           text_equal(call->invocation->name, "false") ? &call->flow->failed
	                                                       : &call->flow->succeeded,
	           call->world);
}

static bool has_plain_number(const struct call *call)
{
	const size_t count = builtin_word_count(call);

	return !count ||
	       (count == 1 && builtin_words(call)->text && strlen(builtin_words(call)->text) < 4);
}

static void builtin_exit(struct call *call)
{
	expect_integers(call);
	call->steered = has_plain_number(call);
	if (!call->steered)
		run_may_abort(call->prover, call->world);
}

static void builtin_return(struct call *call)
{
	const struct frame *frame = call->prover->frame;

	builtin_exit(call);
	while (frame->kind == FRAME_LOOP)
		frame = frame->outer;
	call->steered &= frame->kind == FRAME_FUNCTION;
	run_jump(call->prover, call->world, FRAME_FUNCTION);
}

static void builtin_break(struct call *call)
{
	expect_integers(call);
	call->steered = !builtin_word_count(call) && call->prover->frame->kind == FRAME_LOOP;
	if (call->steered) {
		worlds_add(call->arena, &call->prover->frame->jumped, call->world);
		return;
	}
	run_jump(call->prover, call->world, FRAME_LOOP);
	run_may_abort(call->prover, call->world);
}

static void describe_names(struct call *call, size_t first)
{
	call->ignores_input = true;
	for (const struct argument *word = builtin_words(call) + first;
	     word < builtin_words(call) + builtin_word_count(call); word++) {
		static const char *const options[] = {"-a", "-t", "-p", "-P", "-f", "--"};
		const unsigned needed = TRAIT_NO_DASH | TRAIT_NO_PATH;
		if (word->text && strchr(word->text, '/'))
			call_touch(call, word, EFFECT_INSPECT, 0);
		else if ((value_traits(word) & needed) != needed &&
		         !(word->text && TEXT_IN(word->text, options)))
			builtin_refuse_word(call, word);
	}
}

static void builtin_type(struct call *call)
{
	describe_names(call, 0);
}

static void start_rest(struct call *call, size_t first, enum reach reach)
{
	struct prover *prover = call->prover;
	const struct invocation *outer = prover->wrapper;
	argument_list rest = {0};

	for (size_t i = first; i < builtin_word_count(call); i++)
		VECTOR_PUSH(call->arena, rest, builtin_words(call)[i]);
	if (!rest.count)
		return;
	if (argument_may_be_option(rest.items) && rest.items->text) {
		builtin_refuse_word(call, rest.items);
		prover->proof->complete = false;
		return;
	}
	prover->wrapper = call->invocation;
	const struct flow flow = run_arguments(
		prover, call->world, rest,
		(struct span){rest.items->span.start, call->invocation->span.end}, reach);
	prover->wrapper = outer;
	/* Under zsh's command it may be a program instead, which leaves the shell as it is. */
	const world_set unchanged = worlds_of(call->arena, call->world);
	*call->flow = flow_of(&unchanged, flow.output);
	flow_add(call->arena, call->flow, &flow);
	call->output = call->flow->output;
	call->steered = true;
}

static bool starts_with_word(const struct call *call, const char *text)
{
	return builtin_word_count(call) && builtin_words(call)->text &&
	       text_equal(builtin_words(call)->text, text);
}

static void builtin_command(struct call *call)
{
	if (starts_with_word(call, "-v") || starts_with_word(call, "-V"))
		describe_names(call, 1);
	else
		start_rest(call, starts_with_word(call, "--"),
		           call->prover->shell == SHELL_ZSH ? REACH_PROGRAMS : REACH_BUILTINS);
}

static void builtin_builtin(struct call *call)
{
	if (call->prover->shell == SHELL_SH)
		call_unproven(call, call->invocation->span, REASON_CONSTRUCT,
		              "not every sh has builtin");
	start_rest(call, 0, REACH_BUILTINS);
}

static void builtin_exec(struct call *call)
{
	if (!builtin_word_count(call))
		call_unproven(call, call->invocation->span, REASON_CONSTRUCT,
		              "exec changes the shell's descriptors for good");
	start_rest(call, 0, call->prover->shell == SHELL_ZSH ? REACH_FUNCTIONS : REACH_PROGRAMS);
}

static void builtin_runs_code(struct call *call)
{
	call_unproven(call, call->invocation->span, REASON_RUNS_CODE,
	              "%s can run commands that aren't written here", call->invocation->name);
	call->prover->proof->complete = false;
	call->prover->proof->moves = true;
}

/* A named file is a script like any other: rules are about the line, and see into none. */
static void builtin_source(struct call *call)
{
	const char *file = builtin_word_count(call) ? builtin_words(call)->text : NULL;
	const bool complete = call->prover->proof->complete;

	builtin_runs_code(call);
	if (file && *file != '-' && !strstr(file, "dev/") && !strstr(file, "proc/"))
		call->prover->proof->complete = complete;
}

/* Never proven, but what a known text does is still listed, for rules to match. */
static void builtin_eval(struct call *call)
{
	struct prover *prover = call->prover;
	const struct span *outer_span = prover->outer_span;
	const world_set worlds = worlds_of(call->arena, call->world);
	struct buffer text = {.arena = call->arena};

	for (size_t i = starts_with_word(call, "--"); i < builtin_word_count(call); i++) {
		if (!builtin_words(call)[i].text) {
			builtin_runs_code(call);
			return;
		}
		buffer_printf(&text, "%s ", builtin_words(call)[i].text);
	}
	call_unproven(call, call->invocation->span, REASON_RUNS_CODE,
	              "eval reads its words as a command again");
	prover->outer_span = outer_span ? outer_span : &call->invocation->span;
	prover->steps += text.length / 16;
	*call->flow = run_text(prover, buffer_text(&text), text.length, &worlds);
	prover->outer_span = outer_span;
	call->steered = true;
}

static void builtin_undescribed(struct call *call)
{
	call_unproven(call, builtin_words(call)[-1].span, REASON_PROGRAM,
	              "the shell's %s is not described", call->invocation->name);
}

static void builtin_moves(struct call *call)
{
	builtin_undescribed(call);
	call->world = world_in_folder(call->arena, call->world, NULL, NULL);
}

/* Sorted by name. */
static const struct builtin builtins[] = {
	{"-", builtin_runs_code, false},
	{".", builtin_source, false},
	{":", builtin_status, false},
	{"[", builtin_test, true},
	{"alias", builtin_runs_code, false},
	{"autoload", builtin_runs_code, false},
	{"bg", builtin_undescribed, false},
	{"bind", builtin_runs_code, false},
	{"break", builtin_break, false},
	{"builtin", builtin_builtin, false},
	{"caller", builtin_undescribed, false},
	{"cd", builtin_cd, false},
	{"chdir", builtin_moves, false},
	{"command", builtin_command, false},
	{"compgen", builtin_runs_code, false},
	{"complete", builtin_runs_code, false},
	{"continue", builtin_break, false},
	{"declare", builtin_runs_code, false},
	{"dirs", builtin_undescribed, false},
	{"disown", builtin_undescribed, false},
	{"echo", builtin_echo, true},
	{"emulate", builtin_runs_code, false},
	{"enable", builtin_runs_code, false},
	{"eval", builtin_eval, false},
	{"exec", builtin_exec, false},
	{"exit", builtin_exit, false},
	{"export", builtin_export, false},
	{"false", builtin_status, true},
	{"fc", builtin_runs_code, false},
	{"fg", builtin_undescribed, false},
	{"getopts", builtin_undescribed, false},
	{"hash", builtin_runs_code, false},
	{"history", builtin_undescribed, false},
	{"jobs", builtin_runs_code, false},
	{"kill", builtin_undescribed, false},
	{"let", builtin_runs_code, false},
	{"local", builtin_local, false},
	{"mapfile", builtin_runs_code, false},
	{"noglob", builtin_runs_code, false},
	{"popd", builtin_moves, false},
	{"print", builtin_undescribed, false},
	{"printf", builtin_printf, true},
	{"pushd", builtin_moves, false},
	{"pwd", builtin_pwd, true},
	{"r", builtin_runs_code, false},
	{"read", builtin_read, false},
	{"readarray", builtin_runs_code, false},
	{"readonly", builtin_runs_code, false},
	{"return", builtin_return, false},
	{"sched", builtin_runs_code, false},
	{"set", builtin_set, false},
	{"setopt", builtin_runs_code, false},
	{"shift", builtin_shift, false},
	{"shopt", builtin_undescribed, false},
	{"source", builtin_source, false},
	{"test", builtin_test, true},
	{"trap", builtin_runs_code, false},
	{"true", builtin_status, true},
	{"type", builtin_type, false},
	{"typeset", builtin_runs_code, false},
	{"ulimit", builtin_undescribed, false},
	{"umask", builtin_undescribed, false},
	{"unalias", builtin_undescribed, false},
	{"unset", builtin_unset, false},
	{"wait", expect_integers, false},
	{"zmodload", builtin_runs_code, false},
};

static int compare_with_builtin(const void *name, const void *builtin)
{
	return strcmp(name, ((const struct builtin *)builtin)->name);
}

const struct builtin *builtin_find(const char *name)
{
	return bsearch(name, builtins, COUNT_OF(builtins), sizeof *builtins, compare_with_builtin);
}
