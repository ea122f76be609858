// The shell's grammar, over the tokens of shell_token.c. Every flat list is left-recursive, so
// only nesting uses the stack. There is no error recovery: a failure leaves by longjmp.

%name shell_lemon
%token_prefix TOKEN_
%token_type {struct shell_token}
%default_type {struct command *}
%extra_context {struct shell_parser *parser}
%stack_size 640
%start_symbol script

%include {
#include "grammar/shell_tree.h"

#define NDEBUG
#define YYNOERRORRECOVERY
#define shell_lemon_ENGINEALWAYSONSTACK

static const struct command_chain no_commands;
static const struct word_chain no_words;
static const struct item_chain no_items;
}

%syntax_error { shell_fail_unexpected(parser); }
%stack_overflow { shell_fail_too_deep(parser, parser->level->token); }

%code {
static void run_engine(struct shell_parser *parser, void *engine)
{
	int kind;

	shell_lemonInit(engine, parser);
	do {
		struct shell_token token = {0};

		kind = shell_next_token(parser, &token);
		shell_lemon(engine, kind, token);
	} while (kind);
}

/* An engine is large and barely touched. The stack has room for one, but not for one a level. */
__attribute__((noinline)) static void run_outermost(struct shell_parser *parser)
{
	yyParser engine;

	run_engine(parser, &engine);
}

void shell_engine_run(struct shell_parser *parser)
{
	void **engine = &parser->engines[parser->depth];

	if (!parser->depth) {
		run_outermost(parser);
		return;
	}
	if (!*engine)
		*engine = arena_reserve(parser->arena, sizeof(yyParser));
	run_engine(parser, *engine);
}
}

// A ]] outside [[ ]]: reserved, but in no rule.
%token STRAY.

script ::= optional_list(L). { parser->level->result = L; }

newlines ::= NEWLINE.
newlines ::= newlines NEWLINE.
gap ::= .
gap ::= newlines.

// Lists

optional_list(A) ::= gap. { A = NULL; }
optional_list(A) ::= list(A).

list(A) ::= gap members(M).       { A = shell_unchain(parser, COMMAND_LIST, M); }
list(A) ::= gap ended_members(M). { A = shell_unchain(parser, COMMAND_LIST, M); }

%type members {struct command_chain}
members(A) ::= and_or(C).                  { A = shell_chain(no_commands, JOINT_NONE, C); }
members(A) ::= ended_members(M) and_or(C). { A = shell_chain(M, JOINT_NONE, C); }

%type ended_members {struct command_chain}
ended_members(A) ::= members(A) terminator.
ended_members(A) ::= members(A) AMPERSAND gap. { A.last->background = true; }

terminator ::= SEMICOLON gap.
terminator ::= newlines.

and_or(A) ::= pipelines(P). { A = shell_unchain(parser, COMMAND_AND_OR, P); }

%type pipelines {struct command_chain}
pipelines(A) ::= pipeline(C).                      { A = shell_chain(no_commands, JOINT_NONE, C); }
pipelines(A) ::= pipelines(P) AND gap pipeline(C). { A = shell_chain(P, JOINT_AND, C); }
pipelines(A) ::= pipelines(P) OR gap pipeline(C).  { A = shell_chain(P, JOINT_OR, C); }

pipeline(A) ::= stages(S).              { A = shell_unchain(parser, COMMAND_PIPELINE, S); }
pipeline(A) ::= modifiers(M) stages(S). { A = shell_modified(parser, M, S); }
pipeline(A) ::= modifiers(M).           { A = shell_modified(parser, M, no_commands); }

modifiers(A) ::= BANG(T).              { A = shell_modify(parser, NULL, true, T.span); }
modifiers(A) ::= TIME(T).              { A = shell_modify(parser, NULL, false, T.span); }
modifiers(A) ::= modifiers(M) BANG(T). { A = shell_modify(parser, M, true, T.span); }
modifiers(A) ::= modifiers(M) TIME(T). { A = shell_modify(parser, M, false, T.span); }

%type stages {struct command_chain}
stages(A) ::= command(C).                         { A = shell_chain(no_commands, JOINT_NONE, C); }
stages(A) ::= stages(S) PIPE gap command(C).      { A = shell_chain(S, JOINT_PIPE, C); }
stages(A) ::= stages(S) PIPE_BOTH gap command(C). { A = shell_chain(S, JOINT_PIPE_BOTH, C); }

// Commands

command(A) ::= plain_command(A).
command(A) ::= WORD(N) PARENTHESES gap redirected(B). {
	A = shell_named(parser, COMMAND_FUNCTION, N.span, N.word, B->command);
}
command(A) ::= FUNCTION(F) WORD(N) optional_parentheses gap redirected(B). {
	A = shell_named(parser, COMMAND_FUNCTION, F.span, N.word, B->command);
}
command(A) ::= COPROC(C) plain_command(B). {
	A = shell_compound(parser, COMMAND_COPROCESS, C.span, B->span, NULL, B);
}
command(A) ::= COPROC(C) WORD(N) redirected(B). {
	A = shell_named(parser, COMMAND_COPROCESS, C.span, N.word, B->command);
}

optional_parentheses ::= .
optional_parentheses ::= PARENTHESES.

plain_command(A) ::= simple(S).     { A = shell_close_simple(parser, S); }
plain_command(A) ::= redirected(R). { A = R->command; }

%type simple {struct open_command *}
simple(A) ::= WORD(T). { A = shell_with_word(shell_open_simple(parser, T.span), T.word); }
simple(A) ::= ASSIGNMENT(T). {
	A = shell_with_assignment(shell_open_simple(parser, T.span), T.assignment);
}
simple(A) ::= REDIRECT(T). {
	A = shell_with_redirect(shell_open_simple(parser, T.span), T.redirect);
}
simple(A) ::= simple(S) WORD(T).       { A = shell_with_word(S, T.word); }
simple(A) ::= simple(S) ASSIGNMENT(T). { A = shell_with_assignment(S, T.assignment); }
simple(A) ::= simple(S) REDIRECT(T).   { A = shell_with_redirect(S, T.redirect); }

%type redirected {struct open_command *}
redirected(A) ::= compound(C).               { A = shell_open(parser, C); }
redirected(A) ::= redirected(R) REDIRECT(T). { A = shell_with_redirect(R, T.redirect); }

// Compound commands. `deeper` counts nesting; the rule that holds it takes the count back.

deeper ::= . { shell_descend(parser, parser->level->token); }
body(A) ::= deeper list(L). { A = L; parser->depth--; }

compound(A) ::= OPEN(F) body(B) CLOSE(L). {
	A = shell_compound(parser, COMMAND_SUBSHELL, F.span, L.span, NULL, B);
}
compound(A) ::= OPEN_BRACE(F) body(B) CLOSE_BRACE(L). {
	A = shell_compound(parser, COMMAND_GROUP, F.span, L.span, NULL, B);
}
compound(A) ::= TEST(T). { A = T.command; A->span = T.span; }
compound(A) ::= ARITHMETIC(T). {
	A = shell_command(parser, COMMAND_ARITHMETIC, T.span, T.span);
	A->words = T.word;
}
compound(A) ::= WHILE(F) body(T) DO body(B) DONE(L). {
	A = shell_compound(parser, COMMAND_WHILE, F.span, L.span, T, B);
}
compound(A) ::= UNTIL(F) body(T) DO body(B) DONE(L). {
	A = shell_compound(parser, COMMAND_UNTIL, F.span, L.span, T, B);
}

compound(A) ::= IF(F) body(T) THEN body(B) otherwise(O) FI(L). {
	A = shell_compound(parser, COMMAND_IF, F.span, L.span, T, B);
	A->otherwise = O;
}
otherwise(A) ::= .             { A = NULL; }
otherwise(A) ::= ELSE body(B). { A = B; }
otherwise(A) ::= ELIF(F) deeper body(T) THEN body(B) otherwise(O). {
	A = shell_compound(parser, COMMAND_IF, F.span, (O ? O : B)->span, T, B);
	A->otherwise = O;
	parser->depth--;
}

compound(A) ::= loop_head(A) DO body(B) DONE(L). { A->body = B; A->span.end = L.span.end; }
compound(A) ::= loop_head(A) OPEN_BRACE(F) body(B) CLOSE_BRACE(L). {
	A->body = B;
	A->span.end = L.span.end;
	shell_note(parser, BASH_ONLY, "a loop in braces", F.span);
}

loop_head(A) ::= loop_name(A) gap.
loop_head(A) ::= loop_name(A) SEMICOLON gap.
loop_head(A) ::= loop_name(A) gap IN words(W) terminator. { A->has_in = true; A->words = W.first; }
loop_head(A) ::= FOR(F) ARITHMETIC(H) optional_terminator. {
	A = shell_arithmetic_for(parser, F.span, H.word);
}
loop_name(A) ::= FOR(F) WORD(N).    { A = shell_named(parser, COMMAND_FOR, F.span, N.word, NULL); }
loop_name(A) ::= SELECT(F) WORD(N). { A = shell_named(parser, COMMAND_SELECT, F.span, N.word, NULL); }

optional_terminator ::= .
optional_terminator ::= terminator.

%type words {struct word_chain}
words(A) ::= .                 { A = no_words; }
words(A) ::= words(W) WORD(T). { A = shell_chain_word(W, T.word); }

compound(A) ::= CASE(F) WORD(S) gap IN gap items(I) ESAC(L). {
	A = shell_command(parser, COMMAND_CASE, F.span, L.span);
	A->words = S.word;
	A->items = I.first;
}

%type items {struct item_chain}
items(A) ::= ended_items(A).
items(A) ::= ended_items(E) item(I). { A = shell_chain_item(E, I); }

%type ended_items {struct item_chain}
ended_items(A) ::= . { A = no_items; }
ended_items(A) ::= ended_items(E) item(I) ending(N) gap. {
	I->ending = N;
	A = shell_chain_item(E, I);
}

%type ending {enum case_ending}
ending(A) ::= BREAK.        { A = CASE_BREAK; }
ending(A) ::= FALL_THROUGH. { A = CASE_FALL_THROUGH; }
ending(A) ::= TEST_NEXT.    { A = CASE_TEST_NEXT; }

%type item {struct case_item *}
item(A) ::= patterns(P) CLOSE(C) deeper optional_list(B). {
	A = shell_case_item(parser, P, C.span, B);
	parser->depth--;
}

%type patterns {struct word_chain}
patterns(A) ::= WORD(T).                  { A = shell_chain_word(no_words, T.word); }
patterns(A) ::= OPEN WORD(T).             { A = shell_chain_word(no_words, T.word); }
patterns(A) ::= patterns(P) PIPE WORD(T). { A = shell_chain_word(P, T.word); }
