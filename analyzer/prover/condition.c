/* [[ … ]], test and [. They look at paths, and some of their operands are arithmetic. */
#include "analyzer/prover/builtins.h"
#include "analyzer/prover/run.h"

enum operand_use { USE_NONE, USE_TEXT, USE_PATH, USE_LINK, USE_NUMBER, USE_VARIABLE };

static enum operand_use unary_use(const char *test)
{
	if (!test || test[0] != '-' || !test[1] || test[2])
		return USE_NONE;
	return strchr("nzo", test[1])  ? USE_TEXT
	       : strchr("hL", test[1]) ? USE_LINK
	       : test[1] == 't'        ? USE_NUMBER
	       : strchr("vR", test[1]) ? USE_VARIABLE
	                               : USE_PATH;
}

static enum operand_use binary_use(const char *test)
{
	static const char *const on_texts[] = {"=", "==", "!=", "<", ">", "=~"};
	static const char *const on_numbers[] = {"-eq", "-ne", "-lt", "-le", "-gt", "-ge"};
	static const char *const on_paths[] = {"-nt", "-ot", "-ef"};

	if (!test)
		return USE_NONE;
	return TEXT_IN(test, on_texts)     ? USE_TEXT
	       : TEXT_IN(test, on_numbers) ? USE_NUMBER
	       : TEXT_IN(test, on_paths)   ? USE_PATH
	                                   : USE_NONE;
}

static void use_operand(struct call *call, const struct argument *operand, enum operand_use use)
{
	if (use == USE_PATH || use == USE_LINK)
		call_touch(call, operand, EFFECT_INSPECT, use == USE_LINK ? TOUCH_NO_FOLLOW : 0);
	if ((use == USE_VARIABLE && !(operand->text && text_is_name(operand->text))) ||
	    (use == USE_NUMBER && !(value_traits(operand) & TRAIT_INTEGER))) {
		call_unproven(call, operand->span, REASON_RUNS_CODE,
		              "this operand is evaluated, and a subscript in it can run commands");
		call->prover->proof->complete = false;
	}
}

static void use_word(struct expansion *expansion, const struct word *word, enum operand_use use)
{
	const piece_list pieces = expand_pieces(expansion, word);
	const struct argument value = expand_joined_value(expansion->prover, &pieces, word->span);
	struct call shell = prover_as_shell(expansion->prover, expansion->world);

	if (use == USE_NUMBER) {
		expand_evaluate(expansion, &pieces, word->span);
		return;
	}
	const struct argument whole = value.many ? value_blurred(&value, 0) : value;
	use_operand(&shell, &whole, use);
}

void run_condition(struct expansion *expansion, const struct condition *condition)
{
	const enum operand_use use = condition->kind == CONDITION_UNARY
	                                     ? unary_use(condition->test)
	                                     : binary_use(condition->test);

	/* Both operands are expanded before either is used. */
	expansion->unordered = true;
	if (condition->first)
		run_condition(expansion, condition->first);
	if (condition->second)
		run_condition(expansion, condition->second);
	if (condition->left)
		use_word(expansion, condition->left, use);
	if (condition->right)
		use_word(expansion, condition->right, use);
}

static bool is_word(const struct argument *argument, const char *text)
{
	return argument->text && text_equal(argument->text, text);
}

/* POSIX fixes how up to four words are read, whatever the operands are. */
static bool judge_by_count(struct call *call, const struct argument *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (words[i].many)
			return false;
	const enum operand_use binary = count == 3 ? binary_use(words[1].text) : USE_NONE;
	if (binary == USE_PATH) {
		use_operand(call, &words[0], binary);
		use_operand(call, &words[2], binary);
	}
	if (count <= 1 || binary != USE_NONE)
		return true;
	if (count <= 4 && is_word(&words[0], "!"))
		return judge_by_count(call, words + 1, count - 1);
	if (count != 2 || unary_use(words[0].text) == USE_NONE)
		return false;
	use_operand(call, &words[1], unary_use(words[0].text));
	return true;
}

/* Any word that can be an operator is taken to be one, for all that can end up beside it. */
static void judge_as_operator(struct call *call, const struct argument *words, size_t count,
                              size_t at, const char *text)
{
	const bool is_binary = binary_use(text) == USE_PATH;
	const enum operand_use use = is_binary ? USE_PATH : unary_use(text);

	if (use == USE_NONE || use == USE_TEXT)
		return;
	/* Between two expressions, -a is "and". */
	if (text_equal(text, "-a") && at + 1 < count && words[at + 1].text &&
	    unary_use(words[at + 1].text) != USE_NONE)
		return;
	if (words[at].many)
		use_operand(call, &words[at], use);
	for (size_t i = at + 1; i < count && (i == at + 1 || words[i - 1].many); i++)
		use_operand(call, &words[i], use);
	for (size_t i = at; is_binary && i > 0 && (i == at || words[i].many); i--)
		use_operand(call, &words[i - 1], use);
}

void builtin_test(struct call *call)
{
	const struct argument *words = builtin_words(call);
	size_t count = builtin_word_count(call);

	builtin_is_silent(call);
	if (text_equal(call->invocation->name, "[") && count && is_word(&words[count - 1], "]"))
		count--;
	else if (text_equal(call->invocation->name, "["))
		call_unproven(call, call->invocation->span, REASON_CONSTRUCT, "this [ has no ]");
	if (judge_by_count(call, words, count))
		return;
	for (size_t i = 0; i < count && prover_step(call->prover, words[i].span); i++) {
		const string_list texts = value_texts(call->arena, &words[i]);
		if (!texts.count && argument_may_be_option(&words[i]) &&
		    !(value_traits(&words[i]) & TRAIT_INTEGER))
			call_unproven(
				call, words[i].span, REASON_VALUE,
				"this isn't known until the command runs, and may be an operator");
		VECTOR_EACH(text, texts)
			judge_as_operator(call, words, count, i, *text);
	}
}
