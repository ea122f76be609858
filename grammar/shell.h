/*
 * The tree of a shell command, and its parser. Text in, tree out, no I/O.
 * Every span is in bytes of the text given to shell_parse(), also inside backquotes and
 * here-documents. Lists are linked through `next`.
 */
#pragma once

#include "base/diagnostic.h"

enum { SHELL_MAX_LENGTH = 1024 * 1024, SHELL_MAX_DEPTH = 100 };

enum part_kind {
	PART_TEXT,
	PART_PARAMETER,
	PART_COMMAND,     /* $(…) and `…` */
	PART_ARITHMETIC,  /* $((…)) and $[…] */
	PART_PROCESS_IN,  /* <(…) */
	PART_PROCESS_OUT, /* >(…) */
	PART_EXTGLOB,     /* @(…) and its like; `word` is all of it, parentheses included */
	PART_ARRAY,       /* the (…) of an assignment; `word` is the list of elements */
};

enum quoting {
	QUOTE_NONE,
	QUOTE_BACKSLASH,
	QUOTE_SINGLE,
	QUOTE_DOUBLE, /* also the body of a here-document that is expanded */
	QUOTE_ANSI_C, /* $'…', already decoded, and cut at a NUL */
	QUOTE_LOCALE, /* $"…" */
};

enum parameter_form {
	PARAMETER_PLAIN,
	PARAMETER_LENGTH,      /* ${#x} */
	PARAMETER_DEFAULT,     /* ${x-w} */
	PARAMETER_ASSIGN,      /* ${x=w} */
	PARAMETER_ERROR,       /* ${x?w} */
	PARAMETER_ALTERNATIVE, /* ${x+w} */
	PARAMETER_TRIM_PREFIX, /* ${x#w} */
	PARAMETER_TRIM_SUFFIX, /* ${x%w} */
	PARAMETER_REPLACE,     /* ${x/w/v}; a leading # or % stays in w */
	PARAMETER_SUBSTRING,   /* ${x:w:v} */
	PARAMETER_UPPER,       /* ${x^w} */
	PARAMETER_LOWER,       /* ${x,w} */
	PARAMETER_TOGGLE,      /* ${x~w} */
	PARAMETER_TRANSFORM,   /* ${x@w} */
	PARAMETER_NAMES,       /* ${!x*} and ${!x@} */
	PARAMETER_INVALID,     /* bash rejects it only when it runs; `first` is all of it */
};

struct parameter {
	const char *name; /* x, 1, @, ? and so on */
	enum parameter_form form;
	bool braced;
	bool indirect; /* ${!x…} */
	bool colon;    /* :- := :? :+ */
	bool doubled;  /* ## %% // ^^ ,, */
	const struct word *subscript;
	/* The operands, or NULL. Their parts carry only the quoting written inside the braces. */
	const struct word *first, *second;
};

/*
 * Quotes and line continuations are gone from `text`. Neighbouring unquoted text is one part,
 * with its braces, tildes and wildcards as typed. '' and "" give an empty quoted part.
 */
struct part {
	enum part_kind kind;
	enum quoting quoting;
	struct span span;
	const struct part *next;
	const char *text; /* PART_TEXT */
	size_t length;
	const struct parameter *parameter;
	const struct command *command; /* substitutions; NULL if empty */
	const struct word *word;       /* PART_ARITHMETIC, PART_EXTGLOB, PART_ARRAY */
};

struct word {
	struct span span;
	const struct part *parts;
	const struct word *next;
};

/* Before the command's name only: after `export` and its like, NAME=… is an ordinary word. */
struct assignment {
	struct span span;
	const char *name;
	const struct word *subscript;
	bool append;
	const struct word *value; /* never NULL, but may have no parts */
	const struct assignment *next;
};

enum redirect_kind {
	REDIRECT_READ,        /* < */
	REDIRECT_WRITE,       /* > */
	REDIRECT_CLOBBER,     /* >| */
	REDIRECT_APPEND,      /* >> */
	REDIRECT_READ_WRITE,  /* <> */
	REDIRECT_DUP_READ,    /* <& */
	REDIRECT_DUP_WRITE,   /* >& */
	REDIRECT_BOTH,        /* &> */
	REDIRECT_BOTH_APPEND, /* &>> */
	REDIRECT_HERE_DOC,    /* << and <<-; the target is the body, tabs already stripped */
	REDIRECT_HERE_STRING, /* <<< */
};

struct redirect {
	enum redirect_kind kind;
	struct span span;
	int descriptor;       /* -1 if not written */
	const char *variable; /* {name}> */
	const struct word *target;
	const struct redirect *next;
};

enum condition_kind {
	CONDITION_WORD,
	CONDITION_UNARY,
	CONDITION_BINARY,
	CONDITION_NOT,
	CONDITION_AND,
	CONDITION_OR,
};

/* The inside of [[ ]]. */
struct condition {
	enum condition_kind kind;
	struct span span;
	const char *test;                       /* -f, ==, =~ and so on */
	const struct word *left, *right;        /* a lone operand is `left` */
	const struct condition *first, *second; /* NOT has only `first` */
};

enum case_ending { CASE_BREAK, CASE_FALL_THROUGH, CASE_TEST_NEXT }; /* ;;  ;&  ;;& */

struct case_item {
	struct span span;
	const struct word *patterns;
	const struct command *body; /* NULL if empty */
	enum case_ending ending;
	const struct case_item *next;
};

enum command_kind {
	COMMAND_SIMPLE,         /* assignments, words */
	COMMAND_LIST,           /* body: two or more commands, or one in the background */
	COMMAND_AND_OR,         /* body: two or more, each after the first with a `joint` */
	COMMAND_PIPELINE,       /* body: two or more stages, or one that is negated or timed */
	COMMAND_SUBSHELL,       /* body */
	COMMAND_GROUP,          /* body */
	COMMAND_IF,             /* test, body, otherwise (an elif is an IF there) */
	COMMAND_WHILE,          /* test, body */
	COMMAND_UNTIL,          /* test, body */
	COMMAND_FOR,            /* name, words, has_in, body */
	COMMAND_SELECT,         /* as FOR */
	COMMAND_ARITHMETIC_FOR, /* words: all of what is between (( and )) as one; body */
	COMMAND_CASE,           /* words: the subject; items */
	COMMAND_FUNCTION,       /* name, body */
	COMMAND_CONDITION,      /* condition */
	COMMAND_ARITHMETIC,     /* words: the expression */
	COMMAND_COPROCESS,      /* name or NULL, body */
};

enum joint { JOINT_NONE, JOINT_AND, JOINT_OR, JOINT_PIPE, JOINT_PIPE_BOTH };

/* `next` links only the members of a LIST, AND_OR or PIPELINE; any other child is one command. */
struct command {
	enum command_kind kind;
	struct span span;
	const struct command *next;
	enum joint joint; /* how it is joined to the member before it */
	bool background;  /* a member of a LIST, ended by & */
	bool negated, timed;
	bool has_in;
	const char *name;
	const struct assignment *assignments;
	const struct word *words;
	const struct redirect *redirects;
	const struct command *test, *body, *otherwise;
	const struct case_item *items;
	const struct condition *condition;
};

/* Syntax that other shells, or other versions of bash, read differently. */
struct dialect_note {
	const char *what; /* NULL if there is none; else such as "$'…' quoting" */
	struct span span;
};

struct script {
	const struct command *command; /* NULL if there is none */
	struct dialect_note not_posix; /* the first thing that dash reads differently */
	struct dialect_note not_zsh;   /* the first thing that zsh reads differently */
	/* The first thing that bash accepts but this tree may misrepresent. Never provable. */
	struct dialect_note doubtful;
};

/* False on a syntax error, a NUL byte, or input past the limits above. */
bool shell_parse(struct arena *arena, const char *text, size_t length, struct script *script,
                 struct syntax_error *error);
