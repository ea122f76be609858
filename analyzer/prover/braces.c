/* Brace expansion. Where bash's and zsh's quirks begin, the word is unproven. */
#include "analyzer/prover/expand.h"

#include <ctype.h>
#include <stdlib.h>

#ifdef __linux__
static const bool may_be_bash_3 = false;
#else
static const bool may_be_bash_3 = true;
#endif

/* An unquoted byte, or any other part. */
struct atom {
	const struct part *part;
	char byte;
	size_t partner; /* of a {: its next comma or its }; of a comma, the next again */
	size_t closer;  /* of a { */
};

/* What is still to be read once the present stretch of atoms ends. */
struct remainder {
	size_t from, to;
	const struct remainder *next;
};

struct braces {
	struct prover *prover;
	const struct word *word;
	VECTOR(struct atom) atoms, made;
	word_list words;
	size_t work, depth;
	bool failed;
};

struct range {
	long first, last, step;
	int width;
	bool letters;
};

static bool is_typed(const struct part *part)
{
	return part->kind == PART_TEXT && part->quoting == QUOTE_NONE;
}

static void refuse(struct braces *braces, const char *what)
{
	prover_unproven(braces->prover, braces->word->span, REASON_CONSTRUCT,
	                "shells differ on braces with %s", what);
	braces->failed = true;
}

static void give_up(struct braces *braces, const char *what, int limit)
{
	prover_give_up(braces->prover, braces->word->span, what, limit);
	braces->failed = true;
}

/* bash looks for braces in the word's text, where it may misread what is inside an expansion. */
static bool may_mislead(const struct prover *prover, const struct part *part)
{
	size_t from = part->span.start, to = part->span.end;

	if (part->kind == PART_TEXT)
		return part->quoting == QUOTE_ANSI_C && strpbrk(part->text, "'\\");
	if (part->kind == PART_PARAMETER && part->parameter->braced)
		from += 2, to--;
	for (; from < to; from++)
		if (strchr("{},\"'\\", prover->source[from]))
			return true;
	return false;
}

/* Links each { to its commas and its }. False if they don't pair up. */
static bool pair_up(struct braces *braces)
{
	struct group {
		size_t opener, latest;
	};
	VECTOR(struct group) open = {0};
	struct atom *atoms = braces->atoms.items;

	for (size_t i = 0; i < braces->atoms.count; i++) {
		const char byte = atoms[i].byte;
		if (byte == '{')
			VECTOR_PUSH(braces->prover->arena, open, (struct group){i, i});
		if (byte == '}' && !open.count)
			return false;
		if ((byte != ',' && byte != '}') || !open.count)
			continue;
		struct group *group = &open.items[open.count - 1];
		atoms[group->latest].partner = i;
		atoms[group->opener].closer = i;
		group->latest = i;
		open.count -= byte == '}';
	}
	return !open.count;
}

static bool read_bound(const char **text, long *number, struct range *range)
{
	const char *digits = *text + (**text == '-');
	const size_t length = strspn(digits, "0123456789");

	if (!length || length > 15 || (digits != *text && *digits == '0'))
		return false;
	if (*digits == '0' && length > 1 && (int)length > range->width)
		range->width = (int)length;
	*number = strtol(*text, NULL, 10);
	*text = digits + length;
	return true;
}

static bool skip_dots(const char **text)
{
	const bool found = text_starts_with(*text, "..");

	*text += found ? 2 : 0;
	return found;
}

static bool read_range(const char *text, struct range *range)
{
	const int first = (unsigned char)text[0];

	*range = (struct range){.step = 1};
	if (strlen(text) == 4 && text_starts_with(text + 1, "..") && isalpha(first)) {
		const int last = (unsigned char)text[3];
		*range = (struct range){first, last, 1, 0, true};
		return islower(first) ? islower(last) : isupper(last);
	}
	if (!read_bound(&text, &range->first, range) || !skip_dots(&text) ||
	    !read_bound(&text, &range->last, range))
		return false;
	if (skip_dots(&text) &&
	    (may_be_bash_3 || *text == '0' || !read_bound(&text, &range->step, range)))
		return false;
	if (range->width) {
		long beyond = 1;
		for (int i = 0; i < range->width; i++)
			beyond *= 10;
		if (may_be_bash_3 || range->first < 0 || range->last < 0 ||
		    range->first >= beyond || range->last >= beyond)
			return false;
	}
	return !*text && range->step > 0;
}

static void finish_word(struct braces *braces)
{
	struct arena *arena = braces->prover->arena;
	struct word *word = ARENA_NEW(arena, struct word);
	const struct part **end = &word->parts;

	word->span = braces->word->span;
	for (size_t i = 0; i < braces->made.count;) {
		struct part *part = ARENA_NEW(arena, struct part);
		if (braces->made.items[i].part) {
			*part = *braces->made.items[i++].part;
			part->next = NULL;
		} else {
			struct buffer text = {.arena = arena};
			for (; i < braces->made.count && !braces->made.items[i].part; i++)
				buffer_add_char(&text, braces->made.items[i].byte);
			*part = (struct part){.span = word->span,
			                      .text = buffer_text(&text),
			                      .length = text.length};
		}
		*end = part;
		end = &part->next;
	}
	if (!word->parts && braces->prover->shell == SHELL_ZSH) {
		static const struct part empty = {.quoting = QUOTE_SINGLE, .text = ""};
		word->parts = &empty;
	}
	VECTOR_PUSH(arena, braces->words, word);
	braces->work += braces->made.count;
	if (braces->words.count > MAX_WORDS)
		give_up(braces, "words from one word's braces", MAX_WORDS);
	braces->failed |= !prover_step(braces->prover, word->span);
}

static void read_on(struct braces *braces, struct remainder rest);

static void read_each_in_range(struct braces *braces, const struct range *range,
                               struct remainder rest)
{
	struct arena *arena = braces->prover->arena;
	const long direction = range->last < range->first ? -1 : 1;
	const size_t made = braces->made.count;

	for (long at = range->first; (range->last - at) * direction >= 0 && !braces->failed;
	     at += range->step * direction) {
		const char *text = range->letters ? arena_printf(arena, "%c", (int)at)
		                                  : arena_printf(arena, "%0*ld", range->width, at);
		braces->made.count = made;
		for (; *text; text++)
			VECTOR_PUSH(arena, braces->made, (struct atom){.byte = *text});
		read_on(braces, rest);
	}
}

/* A group without a comma is a range, or else stays as it is: then the answer is false. */
static bool read_as_range(struct braces *braces, size_t opener, struct remainder rest)
{
	struct buffer text = {.arena = braces->prover->arena};
	bool typed = true, computed = false;
	struct range range;

	for (size_t i = opener + 1; i < braces->atoms.items[opener].closer; i++) {
		const struct atom *atom = &braces->atoms.items[i];
		typed &= !atom->part;
		computed |= atom->part && atom->part->kind != PART_TEXT;
		if (!atom->part)
			buffer_add_char(&text, atom->byte);
		else if (atom->part->kind == PART_TEXT)
			buffer_add_text(&text, atom->part->text);
	}
	braces->work += text.length;
	if (typed && read_range(buffer_text(&text), &range))
		read_each_in_range(braces, &range, rest);
	else if (strstr(buffer_text(&text), "..") ||
	         (computed && braces->prover->shell == SHELL_ZSH))
		refuse(braces, "such a range");
	else
		return false;
	return true;
}

static void read_each_in_list(struct braces *braces, size_t opener, struct remainder rest)
{
	const struct atom *atoms = braces->atoms.items;
	const size_t made = braces->made.count;

	for (size_t at = opener; at != atoms[opener].closer && !braces->failed;
	     at = atoms[at].partner) {
		braces->made.count = made;
		read_on(braces, (struct remainder){at + 1, atoms[at].partner, &rest});
	}
}

static void read_atoms(struct braces *braces, struct remainder rest)
{
	while (!braces->failed) {
		while (rest.from == rest.to && rest.next)
			rest = *rest.next;
		if (rest.from == rest.to) {
			finish_word(braces);
			return;
		}
		const struct atom atom = braces->atoms.items[rest.from];
		const struct remainder after = {atom.closer + 1, rest.to, rest.next};
		if (atom.byte == '{' && atom.partner != atom.closer) {
			read_each_in_list(braces, rest.from, after);
			return;
		}
		if (atom.byte == '{' && read_as_range(braces, rest.from, after))
			return;
		VECTOR_PUSH(braces->prover->arena, braces->made, atom);
		rest.from++;
		if (braces->work > MAX_TEXT)
			give_up(braces, "bytes from one word's braces", MAX_TEXT);
	}
}

static void read_on(struct braces *braces, struct remainder rest)
{
	if (++braces->depth > MAX_NESTING)
		give_up(braces, "brace groups in one word", MAX_NESTING);
	read_atoms(braces, rest);
	braces->depth--;
}

static bool may_expand(const struct word *word)
{
	bool opens = false, separates = false;

	for (const struct part *part = word->parts; part; part = part->next) {
		separates |= opens && !is_typed(part) &&
		             (part->kind != PART_TEXT || strpbrk(part->text, ",."));
		const char *from = !is_typed(part) ? NULL
		                   : opens         ? part->text
		                                   : strchr(part->text, '{');
		opens |= from != NULL;
		separates |= from && (strchr(from, ',') || strstr(from, ".."));
	}
	return separates;
}

static void read_word(struct braces *braces)
{
	struct prover *prover = braces->prover;

	for (const struct part *part = braces->word->parts; part; part = part->next) {
		if (may_mislead(prover, part))
			refuse(braces, "this expansion beside them");
		if (!is_typed(part))
			VECTOR_PUSH(prover->arena, braces->atoms, (struct atom){.part = part});
		for (size_t i = 0; is_typed(part) && i < part->length; i++)
			VECTOR_PUSH(prover->arena, braces->atoms,
			            (struct atom){.byte = part->text[i]});
	}
	if (!pair_up(braces))
		refuse(braces, "no partner");
	read_on(braces, (struct remainder){0, braces->atoms.count, NULL});
}

word_list expand_braces(struct prover *prover, const struct word *word)
{
	struct braces braces = {.prover = prover, .word = word};

	if (may_expand(word))
		read_word(&braces);
	if (prover->shell == SHELL_SH && braces.words.count &&
	    (braces.words.count > 1 || braces.made.count != braces.atoms.count))
		prover_unproven(prover, word->span, REASON_CONSTRUCT,
		                "one sh expands braces, and another doesn't");
	if (braces.failed) {
		braces.words.count = 0;
		prover->proof->complete = false;
	}
	if (!braces.words.count)
		VECTOR_PUSH(prover->arena, braces.words, word);
	return braces.words;
}
