#include "compiler/bpf/diagram.h"

/* The words of a node. A leaf has the variable LEAF, and its value in place of the low branch. */
enum { VARIABLE, LOW, HIGH, FIRST_PARENT };
/* The order of variables: the architecture, the number, the instruction pointer, the arguments. */
enum { FIRST_OF_ARGUMENTS = 128, LEAF = 512 };
/* One more operation beside those of enum combination. */
enum { CHOOSE = COMBINE_LOOSENS + 1 };

enum { FIRST_MEMO_COUNT = 256, NODES_PER_MEMO = 16 };

/* A result that is remembered until another takes its place. */
struct memo {
	struct entry question;
	uint32_t answer;
};

struct field diagram_field_of_word(uint32_t offset)
{
	/* In every pair of words, the second comes first: the architecture, or a high half. */
	return (struct field){8 * (offset ^ 4), 32};
}

struct field diagram_field_of_argument(unsigned argument)
{
	return (struct field){FIRST_OF_ARGUMENTS + 64 * argument, 64};
}

static const uint32_t *node_of(const struct diagrams *store, uint32_t diagram)
{
	return store->nodes.items[diagram].words;
}

static uint32_t add_node(struct diagrams *store, struct entry node)
{
	VECTOR_PUSH(store->arena, store->nodes, node);
	return (uint32_t)store->nodes.count - 1;
}

static uint32_t listed_node(struct diagrams *store, struct entry node)
{
	const uint32_t place = intern_table_add(&store->listed, node);

	if (place == store->listed_nodes.count)
		VECTOR_PUSH(store->arena, store->listed_nodes, add_node(store, node));
	return store->listed_nodes.items[place];
}

uint32_t diagram_leaf(struct diagrams *store, uint32_t value)
{
	return listed_node(store, (struct entry){{LEAF, value}});
}

bool diagram_is_leaf(const struct diagrams *store, uint32_t diagram)
{
	return node_of(store, diagram)[VARIABLE] == LEAF;
}

void diagrams_start(struct diagrams *store, struct arena *arena)
{
	*store = (struct diagrams){.arena = arena, .listed.arena = arena};
	diagram_leaf(store, false);
	diagram_leaf(store, true);
}

/*
 * Most nodes are the only parent of their younger child, and are found from it. A hash table for
 * all of them would miss the processor's cache more often the more rules there are.
 */
static uint32_t make_node(struct diagrams *store, uint32_t variable, uint32_t low, uint32_t high)
{
	const struct entry node = {{variable, low, high}};
	const uint32_t younger = low > high ? low : high;
	uint32_t parent = node_of(store, younger)[FIRST_PARENT];

	store->exhausted |= store->nodes.count > DIAGRAM_NODE_LIMIT;
	if (low == high || store->exhausted)
		return low;
	if (!parent) {
		parent = add_node(store, node);
		store->nodes.items[younger].words[FIRST_PARENT] = parent;
	}
	return memcmp(node_of(store, parent), node.words, FIRST_PARENT * sizeof *node.words) == 0
	               ? parent
	               : listed_node(store, node);
}

uint32_t diagram_compare(struct diagrams *store, struct field field, uint64_t mask, unsigned when,
                         uint64_t value)
{
	const uint32_t less = when & WHEN_LESS ? DIAGRAM_TRUE : DIAGRAM_FALSE;
	const uint32_t greater = when & WHEN_GREATER ? DIAGRAM_TRUE : DIAGRAM_FALSE;
	uint32_t rest = when & WHEN_EQUAL ? DIAGRAM_TRUE : DIAGRAM_FALSE;

	/* `rest` is the answer given that all higher bits are equal. */
	for (uint32_t bit = 0; bit < field.bits; bit++) {
		const uint32_t variable = field.first + field.bits - 1 - bit;
		const bool wanted = value >> bit & 1;
		const uint32_t low = wanted ? less : rest, high = wanted ? rest : greater;
		rest = mask >> bit & 1 ? make_node(store, variable, low, high) : low;
	}
	return rest;
}

static bool settle_actions(struct diagrams *store, uint32_t operation, uint32_t left,
                           uint32_t right, uint32_t *answer)
{
	const uint32_t *first = node_of(store, left), *second = node_of(store, right);
	const bool first_is_leaf = first[VARIABLE] == LEAF,
		   second_is_leaf = second[VARIABLE] == LEAF;

	if (operation == COMBINE_STRICTER) {
		if (left == right || (second_is_leaf && second[LOW] == ACTION_ALLOW))
			*answer = left;
		else if (first_is_leaf && first[LOW] == ACTION_ALLOW)
			*answer = right;
		else if (first_is_leaf && second_is_leaf)
			*answer = action_is_stricter(second[LOW], first[LOW]) ? right : left;
		else
			return false;
		return true;
	}
	*answer = left != right &&
	          (operation == COMBINE_DIFFERS || action_is_stricter(first[LOW], second[LOW]));
	return left == right || (first_is_leaf && second_is_leaf);
}

/* Whether the answer follows without looking at a variable. */
static bool settle(struct diagrams *store, struct entry question, uint32_t *answer)
{
	const uint32_t first = question.words[1], second = question.words[2];

	switch (question.words[0]) {
	case CHOOSE:
		*answer = first == DIAGRAM_FALSE ? question.words[3] : second;
		return first <= DIAGRAM_TRUE || second == question.words[3];
	case COMBINE_EITHER:
		*answer = first == DIAGRAM_FALSE || second == DIAGRAM_TRUE ? second : first;
		return first <= DIAGRAM_TRUE || second <= DIAGRAM_TRUE || first == second;
	default:
		return settle_actions(store, question.words[0], first, second, answer);
	}
}

static struct memo *memo_for(struct diagrams *store, struct entry question)
{
	if (store->memo_count < store->nodes.capacity / NODES_PER_MEMO + 1) {
		store->memo_count = store->memo_count ? 4 * store->memo_count : FIRST_MEMO_COUNT;
		store->memos = ARENA_ARRAY(store->arena, struct memo, store->memo_count);
	}
	return &store->memos[entry_hash(question) & (store->memo_count - 1)];
}

/* A question is an operation and three diagrams. The recursion is at most 512 deep. */
static uint32_t apply(struct diagrams *store, struct entry question)
{
	struct entry low = question, high = question;
	uint32_t answer, variable = LEAF;

	if (settle(store, question, &answer))
		return answer;
	const struct memo *memo = memo_for(store, question);
	if (entry_equal(memo->question, question))
		return memo->answer;
	store->exhausted |= ++store->steps > DIAGRAM_STEP_LIMIT;
	if (store->exhausted)
		return DIAGRAM_FALSE;

	for (size_t i = 1; i < COUNT_OF(question.words); i++)
		if (node_of(store, question.words[i])[VARIABLE] < variable)
			variable = node_of(store, question.words[i])[VARIABLE];
	for (size_t i = 1; i < COUNT_OF(question.words); i++) {
		const uint32_t *node = node_of(store, question.words[i]);
		if (node[VARIABLE] == variable) {
			low.words[i] = node[LOW];
			high.words[i] = node[HIGH];
		}
	}
	const uint32_t if_clear = apply(store, low), if_set = apply(store, high);
	answer = make_node(store, variable, if_clear, if_set);
	*memo_for(store, question) = (struct memo){question, answer};
	return answer;
}

uint32_t diagram_choose(struct diagrams *store, uint32_t truth, uint32_t if_true, uint32_t if_false)
{
	return apply(store, (struct entry){{CHOOSE, truth, if_true, if_false}});
}

uint32_t diagram_combine(struct diagrams *store, enum combination how, uint32_t left,
                         uint32_t right)
{
	return apply(store, (struct entry){{how, left, right}});
}

uint32_t diagram_fold(struct diagrams *store, enum combination how, const uint32_t *diagrams,
                      size_t count)
{
	if (count == 1)
		return *diagrams;
	const uint32_t left = diagram_fold(store, how, diagrams, count / 2);
	const uint32_t right = diagram_fold(store, how, diagrams + count / 2, count - count / 2);
	return diagram_combine(store, how, left, right);
}

struct call_data diagram_example(const struct diagrams *store, uint32_t truth)
{
	uint64_t input[LEAF / 64] = {0};
	struct call_data call;

	while (!diagram_is_leaf(store, truth)) {
		const uint32_t *node = node_of(store, truth);
		const bool set = node[LOW] == DIAGRAM_FALSE;
		input[node[VARIABLE] / 64] |= (uint64_t)set << (63 - node[VARIABLE] % 64);
		truth = node[set ? HIGH : LOW];
	}
	call.audit_architecture = (uint32_t)(input[0] >> 32);
	call.number = (uint32_t)input[0];
	call.instruction_pointer = input[1];
	memcpy(call.arguments, input + 2, sizeof call.arguments);
	return call;
}

uint32_t diagram_evaluate(const struct diagrams *store, uint32_t diagram,
                          const struct call_data *call)
{
	uint64_t input[LEAF / 64] = {(uint64_t)call->audit_architecture << 32 | call->number,
	                             call->instruction_pointer};
	const uint32_t *node = node_of(store, diagram);

	memcpy(input + 2, call->arguments, sizeof call->arguments);
	while (node[VARIABLE] != LEAF) {
		const bool set = input[node[VARIABLE] / 64] >> (63 - node[VARIABLE] % 64) & 1;
		node = node_of(store, node[set ? HIGH : LOW]);
	}
	return node[LOW];
}
