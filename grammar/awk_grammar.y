// awk's grammar. It computes no values, so operators that differ only in precedence share a token.
// A file's name counts as known only if it is one string; where awks disagree on how far such a
// name reaches, no rule accepts the text.

%name awk_lemon
%token_prefix AWK_
%token_type {struct awk_value}
%default_type {struct awk_value}
%extra_context {struct awk_parser *parser}
%stack_size 500
%start_symbol program

%include {
#include "grammar/awk_parser.h"

#define NDEBUG
#define YYNOERRORRECOVERY
#define awk_lemon_ENGINEALWAYSONSTACK

static struct awk_value computed(struct awk_value first, struct awk_value last)
{
	return (struct awk_value){.span = {first.span.start, last.span.end}};
}
}

%syntax_error { awk_fail(parser, "this is not awk's syntax"); }
%stack_overflow {
	parser->error->over_limit = true;
	awk_fail(parser, "the nesting is past the limit of 500 open constructs");
}

%code {
void awk_engine_run(struct awk_parser *parser)
{
	yyParser *engine = ARENA_NEW(parser->arena, yyParser);
	int token;

	awk_lemonInit(engine, parser);
	do {
		token = awk_next_token(parser);
		awk_lemon(engine, token, parser->latest);
	} while (token != AWK_END);
}
}

// An else belongs to the nearest if.
%right IF ELSE.

// A newline is a SEMICOLON, and one is put before each } and at the end.
program ::= items.
items ::= .
items ::= items item.

item ::= SEMICOLON.
item ::= block.
item ::= PHASE block.
item ::= pattern block.
item ::= pattern SEMICOLON.
item ::= FUNCTION NAME|CALLED(N) OPEN optional_list CLOSE block. {
	VECTOR_PUSH(parser->arena, parser->functions, N.text);
}

pattern ::= expression.
pattern ::= expression COMMA expression.

// Statements

block ::= OPEN_BRACE statements CLOSE_BRACE.
statements ::= .
statements ::= statements statement.

statement ::= block.
statement ::= SEMICOLON.
statement ::= simple SEMICOLON.
statement ::= IF condition statement.
statement ::= IF condition statement ELSE statement.
statement ::= WHILE condition statement.
statement ::= DO statement WHILE condition.
statement ::= FOR condition statement.
statement ::= FOR OPEN optional SEMICOLON optional SEMICOLON optional CLOSE statement.

condition ::= OPEN expression CLOSE.

simple ::= expression.
simple ::= JUMP.
simple ::= LEAVE optional.
simple ::= DELETE variable.
simple ::= PRINT optional_list.
simple ::= PRINT optional_list INTO_FILE sum(F). { awk_add_action(parser, ACTION_WRITE, "print >", F); }
simple ::= PRINT optional_list INTO_COMMAND sum(C). { awk_add_action(parser, ACTION_RUN, "print |", C); }

// Expressions

optional ::= .
optional ::= expression.
optional_list ::= .
optional_list ::= list.
list ::= expression.
list ::= list COMMA expression.

expression ::= logical.
expression ::= logical ASSIGN expression.
expression ::= logical QUESTION expression COLON expression.

logical ::= relation.
logical ::= logical LOGICAL relation.

relation ::= comparison.
relation ::= input.

comparison ::= sum.
comparison ::= comparison COMPARISON|LESS|MEMBERSHIP sum.
comparison ::= input COMPARISON sum.

input ::= getline.
input ::= getline LESS sum(F). { awk_add_action(parser, ACTION_READ, "getline <", F); }
input ::= sum(C) PIPE getline. { awk_add_action(parser, ACTION_RUN, "| getline", C); }

getline ::= GETLINE.
getline ::= GETLINE variable.
getline ::= GETLINE DOLLAR primary.

sum(A) ::= factor(A).
sum(A) ::= sum(L) factor(R).            { A = computed(L, R); }
sum(A) ::= sum(L) ARITHMETIC factor(R). { A = computed(L, R); }

factor(A) ::= primary(A).
factor(A) ::= primary(L) POSTFIX(R).      { A = computed(L, R); }
factor(A) ::= PREFIX|DOLLAR(L) factor(R). { A = computed(L, R); }

primary(A) ::= STRING(A).
primary(A) ::= NUMBER|REGEX(A).
primary(A) ::= variable(A).
primary(A) ::= OPEN(L) list CLOSE(R). { A = computed(L, R); }
primary(A) ::= CALLED(N) OPEN optional_list CLOSE(R). {
	VECTOR_PUSH(parser->arena, parser->calls, N);
	A = computed(N, R);
}

variable(A) ::= NAME(N).                                         { A = computed(N, N); }
variable(A) ::= variable(L) OPEN_BRACKET list CLOSE_BRACKET(R). { A = computed(L, R); }
