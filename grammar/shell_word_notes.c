/* Notes that depend on a whole word. */
#include "grammar/shell_word.h"

static bool is_bare_text(const struct part *part)
{
	return part && part->kind == PART_TEXT && part->quoting == QUOTE_NONE;
}

static void note_zsh_forms(struct shell_parser *parser, const struct word *word)
{
	bool leading = true; /* empty quotes don't hide a = */
	long braces = 0;

	for (const struct part *part = word->parts; part; part = part->next) {
		if (is_bare_text(part)) {
			if (leading && part->text[0] == '=' && (part->length > 1 || part->next))
				shell_note(parser, NOT_ZSH,
				           "a word that starts with =", word->span);
			for (const char *at = part->text; (at = strpbrk(at, "{}")); at++) {
				braces += *at == '{' ? 1 : -1;
				if (braces < 0)
					shell_note(parser, NOT_ZSH, "a } that closes no {",
					           word->span);
			}
		}
		leading = leading && part->kind == PART_TEXT && part->length == 0;
	}
}

static bool is_bare_name(const struct part *part)
{
	if (part->kind != PART_PARAMETER || part->quoting != QUOTE_NONE || part->parameter->braced)
		return false;
	const char *name = part->parameter->name;
	return shell_scan_name(&name);
}

static bool has_name_after_brace(const char *text)
{
	/* A range reaches digits from any start: {-1..1}. */
	if (strstr(text, "..") && strstr(text, "{-"))
		return true;
	while ((text = strpbrk(text, "{,}"))) {
		const char *next = ++text;

		if ((*next >= '0' && *next <= '9') || shell_scan_name(&next))
			return true;
	}
	return false;
}

/* bash expands braces on the text, so they can spell an expansion: $a{b,} and {$,}ab give $ab. */
static void note_spelled_expansions(struct shell_parser *parser, const struct word *word)
{
	bool opens = false, separates = false, name_is_open = false, spells = false;

	for (const struct part *part = word->parts; part; part = part->next) {
		if (is_bare_name(part) && is_bare_text(part->next) &&
		    strchr("{,}", *part->next->text))
			name_is_open = true;
		if (!is_bare_text(part))
			continue;
		opens = opens || strchr(part->text, '{');
		separates = separates || strchr(part->text, ',') || strstr(part->text, "..");
		spells = spells || strstr(part->text, "$,") || strstr(part->text, "$}") ||
		         (name_is_open && has_name_after_brace(part->text));
	}
	if (opens && separates && spells)
		shell_note(parser, DOUBTFUL, "braces that may spell another expansion", word->span);
}

/* After a $ that starts nothing, bash forgets that the word has an expansion to split. */
static void note_lone_dollar(struct shell_parser *parser, const struct word *word)
{
	bool splits = false;

	for (const struct part *part = word->parts; part; part = part->next) {
		if (splits && is_bare_text(part) && strchr(part->text, '$'))
			shell_note(parser, DOUBTFUL, "a lone $ after an unquoted expansion",
			           word->span);
		splits |= part->kind != PART_TEXT && part->quoting == QUOTE_NONE;
	}
}

void shell_note_unquoted_word(struct shell_parser *parser, const struct word *word)
{
	note_zsh_forms(parser, word);
	note_spelled_expansions(parser, word);
	note_lone_dollar(parser, word);
}
