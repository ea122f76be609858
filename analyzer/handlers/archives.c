/* tar and unzip: listing and creating can be proven; what extraction writes is up to the archive.
 */
#include "analyzer/catalogue/catalogue.h"
#include "analyzer/handlers/exclusions.h"
#include "analyzer/prover/value.h"

program_handler handle_tar, handle_unzip;

static bool may_hold_any(struct call *call, const struct argument *word, const char *bytes)
{
	string_list texts = value_texts(call->arena, word);
	VECTOR_EACH(text, texts)
		if (strpbrk(*text, bytes))
			return true;
	return false;
}

static void report_archives(struct call *call, const struct command_line *line,
                            enum effect_kind kind)
{
	if (!command_line_option(line, "-f"))
		call_unproven(call, call->invocation->span, REASON_VALUE,
		              "without -f, tar may use a tape device");
	VECTOR_EACH(option, line->options) {
		if (!text_equal(option->name, "-f"))
			continue;
		if (may_hold_any(call, &option->value, ":"))
			call_connect(call, option->value.text, option->span);
		else
			call_touch_unless_dash(call, &option->value, kind);
	}
}

/* GNU tar decodes backslashes in names, and BSD tar copies from the archive in @name. */
static void check_tar_name(struct call *call, const struct argument *name)
{
	string_list texts = value_texts(call->arena, name);
	VECTOR_EACH(text, texts)
		if (**text == '@' || strchr(*text, '\\'))
			call_unproven(call, name->span, REASON_VALUE,
			              "tar doesn't take %s for a plain name", *text);
}

/* Follows the -C options from `*next` on that come before an operand. */
static void follow_folders(struct call *moved, const struct command_line *line, size_t *next,
                           size_t operand)
{
	for (; *next < line->options.count; ++*next) {
		const struct given_option *option = &line->options.items[*next];
		if (option->operands_before > operand)
			return;
		if (text_equal(option->name, "-C")) {
			check_tar_name(moved, &option->value);
			*moved = call_in_folder(moved, &option->value);
		}
	}
}

void handle_tar(struct call *call, const struct command_line *line)
{
	if (command_line_option(line, "--version") || command_line_option(line, "--help"))
		if (line->options.count == 1 && !line->operands.count)
			return;
	bool creates = command_line_option(line, "-c");
	bool extracts = command_line_option(line, "-x") && !command_line_option(line, "-O");
	unsigned flags = TOUCH_RECURSIVE |
	                 (command_line_option(line, "-h") ? TOUCH_FOLLOW_BELOW : TOUCH_NO_FOLLOW);
	report_archives(call, line, creates ? EFFECT_WRITE : EFFECT_READ);

	struct call moved = *call;
	size_t next_option = 0;
	for (size_t i = 0; creates && i < line->operands.count; i++) {
		follow_folders(&moved, line, &next_option, i);
		check_tar_name(&moved, &line->operands.items[i]);
		const struct walk_filter filter = exclusions_before(call, line, i);
		call_walk(&moved, &line->operands.items[i], EFFECT_READ, flags, &filter);
	}
	follow_folders(&moved, line, &next_option, line->operands.count);
	if (extracts) {
		call_note(&moved, EFFECT_WRITE, ".", call->invocation->span);
		call_unproven(call, call->invocation->span, REASON_VALUE,
		              "tar -x writes to the names in an archive");
	}
}

void handle_unzip(struct call *call, const struct command_line *line)
{
	static const char *const endings[] = {".zip", ".ZIP"};
	if (line->operands.count &&
	    (!line->operands_before_separator ||
	     (line->operands.items[0].text && text_equal(line->operands.items[0].text, "-"))))
		call_unproven(call, call->invocation->span, REASON_OPTION,
		              "to unzip, - and -- don't end the options");
	/* The first word is the archive, and a run of words may be empty. */
	VECTOR_EACH(operand, line->operands) {
		if (may_hold_any(call, operand, "*?[\\"))
			call_unproven(call, operand->span, REASON_VALUE,
			              "unzip expands the wildcards in an archive's name itself");
		call_touch(call, operand, EFFECT_READ, 0);
		string_list texts = value_texts(call->arena, operand);
		VECTOR_EACH(text, texts) {
			for (size_t i = 0; i < COUNT_OF(endings); i++) {
				struct argument other = argument_from(
					arena_printf(call->arena, "%s%s", *text, endings[i]),
					operand->span);
				call_touch(call, &other, EFFECT_READ, 0);
			}
		}
		if (!operand->many)
			return;
	}
}
