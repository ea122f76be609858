#include "analyzer/handlers/find.h"
#include "analyzer/prover/prover.h"

enum { MAX_WORDS_OF_EXPRESSION = 1000 };

static const struct known_primaries {
	enum primary primary;
	size_t values;
	const char *names;
} known[] = {
	{FIND_TRUE, 0, " -true -xdev -mount -noleaf -daystart -nowarn -warn -ignore_readdir_race "},
	{FIND_TRUE, 1, " -regextype "},
	{FIND_FALSE, 0, " -false "},
	{FIND_TEST, 0, " -empty -nouser -nogroup -quit "},
	{FIND_TEST, 1,
         " -size -perm -user -group -uid -gid -links -inum -regex -iregex -lname -ilname -atime -amin -ctime -cmin -mtime -mmin -used -newermt -newerat -newerct "},
	{FIND_COMPARE, 1, " -newer -anewer -cnewer -samefile "},
	{FIND_PEEK, 0, " -readable -writable -executable "},
	{FIND_PEEK, 1, " -xtype "},
	{FIND_NAME, 1, " -name -iname "},
	{FIND_PATH, 1, " -path -ipath -wholename -iwholename "},
	{FIND_TYPE, 1, " -type "},
	{FIND_PRUNE, 0, " -prune "},
	{FIND_DEPTH_FIRST, 0, " -depth "},
	{FIND_FOLLOW, 0, " -follow "},
	{FIND_MAX_DEPTH, 1, " -maxdepth "},
	{FIND_MIN_DEPTH, 1, " -mindepth "},
	{FIND_PRINT, 0, " -print "},
	{FIND_PRINT_0, 0, " -print0 "},
	{FIND_DESCRIBE, 0, " -ls "},
	{FIND_DESCRIBE, 1, " -printf "},
	{FIND_WRITE, 1, " -fprint -fprint0 -fls "},
	{FIND_WRITE, 2, " -fprintf "},
	{FIND_DELETE, 0, " -delete "},
	{FIND_EXECUTE, 0, " -exec "},
	{FIND_EXECUTE_BESIDE, 0, " -execdir "},
	{FIND_EXECUTE_ASKING, 0, " -ok -okdir "},
};

struct reader {
	struct call *call;
	const struct argument *at, *end;
	struct find_expression expression;
};

static void fail(struct reader *reader, const char *what)
{
	const struct argument *word = reader->at < reader->end ? reader->at : reader->end - 1;

	if (reader->expression.understood && word->text)
		call_unproven(reader->call, word->span, REASON_OPTION, "find's %s %s", word->text,
		              what);
	else if (reader->expression.understood)
		call_unproven(
			reader->call, word->span, REASON_VALUE,
			"this isn't known until the command runs, and may change what find does");
	reader->expression.understood = false;
}

static bool is_next(const struct reader *reader, const char *text)
{
	return reader->at < reader->end && reader->at->text && text_equal(reader->at->text, text);
}

static bool take(struct reader *reader, const char *text, const char *synonym)
{
	const bool found = is_next(reader, text) || is_next(reader, synonym);

	reader->at += found;
	return found;
}

static const struct find_node *joined(struct reader *reader, enum primary primary,
                                      const struct find_node *left, const struct find_node *right)
{
	struct find_node *node = ARENA_NEW(reader->call->arena, struct find_node);

	*node = (struct find_node){.primary = primary, .left = left, .right = right};
	return node;
}

/* A word of a command that can't be taken for its end, nor have a name put into it unseen. */
static bool is_inert(const struct argument *word)
{
	VECTOR_EACH(choice, word->choices)
		if (strchr(";+", **choice) || strstr(*choice, "{}"))
			return false;
	return value_is_known(word);
}

/* The values of -exec are the command, and the ; or + that ends it. */
static void read_command(struct reader *reader, struct find_node *node)
{
	for (; reader->at < reader->end; reader->at++) {
		const char *before = reader->at[-1].text;
		if (!is_inert(reader->at))
			fail(reader, "");
		if (is_next(reader, "+") && !(before && text_equal(before, "{}")))
			fail(reader, "doesn't follow {}");
		if (is_next(reader, ";") || is_next(reader, "+")) {
			node->value_count = (size_t)(reader->at++ - node->word);
			return;
		}
	}
	fail(reader, "is not followed by ; or +");
}

/* A date that starts with TZ="…" names a file of time zone rules. */
static void check_date(struct reader *reader, const struct argument *date)
{
	if (!date->text || strstr(date->text, "TZ="))
		call_unproven(reader->call, date->span, REASON_VALUE,
		              "this date may name a file that find reads as a time zone");
}

static const struct find_node *read_primary(struct reader *reader)
{
	struct arena *arena = reader->call->arena;
	struct find_node *node = ARENA_NEW(arena, struct find_node);
	const char *text = reader->at < reader->end ? reader->at->text : NULL;
	const char *name = text && !strchr(text, ' ') ? arena_printf(arena, " %s ", text) : NULL;
	const struct known_primaries *row = known;

	*node = (struct find_node){.primary = FIND_TEST,
	                           .word = reader->at,
	                           .index = reader->expression.primaries.count};
	while (name && row < known + COUNT_OF(known) && !strstr(row->names, name))
		row++;
	if (!name || row == known + COUNT_OF(known) ||
	    (size_t)(reader->end - reader->at) <= row->values) {
		fail(reader, "is not described, or lacks something");
		reader->at += reader->at < reader->end;
		return node;
	}
	node->primary = row->primary;
	node->value_count = row->values;
	for (reader->at++; reader->at <= node->word + row->values; reader->at++)
		if (reader->at->many)
			fail(reader, "");
	if (node->primary == FIND_TEST && text_starts_with(text, "-newer"))
		check_date(reader, node->word + 1);
	if (node->primary >= FIND_EXECUTE)
		read_command(reader, node);
	VECTOR_PUSH(arena, reader->expression.primaries, node);
	return node;
}

static const struct find_node *read_list(struct reader *reader);

static const struct find_node *read_factor(struct reader *reader)
{
	if (take(reader, "!", "-not"))
		return joined(reader, FIND_NOT, read_factor(reader), NULL);
	if (!take(reader, "(", "("))
		return read_primary(reader);
	const struct find_node *node = read_list(reader);
	if (!take(reader, ")", ")"))
		fail(reader, "is not followed by )");
	return node;
}

static const struct find_node *read_term(struct reader *reader)
{
	const struct find_node *node = read_factor(reader);

	while (reader->at < reader->end && !is_next(reader, ")") && !is_next(reader, ",") &&
	       !is_next(reader, "-o") && !is_next(reader, "-or")) {
		take(reader, "-a", "-and");
		node = joined(reader, FIND_AND, node, read_factor(reader));
	}
	return node;
}

static const struct find_node *read_alternatives(struct reader *reader)
{
	const struct find_node *node = read_term(reader);

	while (take(reader, "-o", "-or"))
		node = joined(reader, FIND_OR, node, read_term(reader));
	return node;
}

static const struct find_node *read_list(struct reader *reader)
{
	const struct find_node *node = read_alternatives(reader);

	while (take(reader, ",", ","))
		node = joined(reader, FIND_THEN, node, read_alternatives(reader));
	return node;
}

struct find_expression find_expression_read(struct call *call, const struct argument *words,
                                            size_t count)
{
	struct reader reader = {
		.call = call, .at = words, .end = words + count, .expression.understood = true};

	if (count > MAX_WORDS_OF_EXPRESSION) {
		prover_give_up(call->prover, words->span, "words in find's expression",
		               MAX_WORDS_OF_EXPRESSION);
		return (struct find_expression){0};
	}
	if (count)
		reader.expression.root = read_list(&reader);
	if (reader.at < reader.end)
		fail(&reader, "closes nothing");
	return reader.expression;
}
