/* Reads a command's options: flags, values, options and refused, its own and its groups'. */
#include "analyzer/catalogue/loader.h"

enum { MAX_VALUES = 2 };

/* An option whose roles are read once every option that they may name is declared. */
struct pending_roles {
	uint32_t option;
	const struct node *roles;
};

struct declarations {
	struct loader *loader;
	uint32_t style;
	named_list spellings;
	uint32_t first_option; /* of the set being read: earlier sets' spellings win over it */
	struct rows text;      /* the role of a plain value */
	VECTOR(struct pending_roles) pending;
};

static bool is_spelling(const char *text, uint32_t style)
{
	if (text[0] != '-' || !text[1] || text_equal(text, "--") || strpbrk(text, "=[]"))
		return false;
	return text[1] == '-' || !text[2] || style & STYLE_SINGLE_DASH || text_equal(text, "-NUM");
}

/* Declares "-a|--all", "--color[=]" or "--file=". Returns the option's index. */
static uint32_t declare(struct declarations *set, const struct node *node, const char *word,
                        bool takes_value)
{
	struct loader *loader = set->loader;
	struct option_entry option = {.optional = text_ends_with(word, "[=]")};
	size_t mark = option.optional ? strlen("[=]") : text_ends_with(word, "=");
	if (takes_value || mark)
		option.values = set->text;
	string_list spellings = words_split(
		loader->arena, arena_strndup(loader->arena, word, strlen(word) - mark), "|");
	uint32_t index = (uint32_t)loader->options.count;
	if (spellings.count)
		option.name = loader_pool(loader, spellings.items[0]);
	else
		LOADER_ERROR(loader, node, "'%s' is not an option", word);

	VECTOR_EACH(text, spellings) {
		const struct named *earlier = loader_find_name(&set->spellings, *text);
		if (!is_spelling(*text, set->style))
			LOADER_ERROR(
				loader, node,
				"'%s' is not an option: write -x or --name, or use the style single-dash",
				*text);
		else if (!earlier)
			VECTOR_PUSH(loader->arena, set->spellings, (struct named){*text, index});
		else if (earlier->index >= set->first_option)
			LOADER_ERROR(loader, node, "'%s' is declared twice", *text);
	}
	VECTOR_PUSH(loader->arena, loader->options, option);
	return index;
}

static void declare_words(struct declarations *set, const struct node *node, bool take_values)
{
	string_list words = loader_words(set->loader, node);
	VECTOR_EACH(word, words)
		declare(set, node, *word, take_values);
}

static void declare_with_roles(struct declarations *set, const struct node *entry)
{
	string_list words = loader_words(set->loader, entry->key);
	VECTOR_EACH(word, words)
		VECTOR_PUSH(set->loader->arena, set->pending,
		            (struct pending_roles){declare(set, entry->key, *word, true), entry});
}

static void declare_refused(struct declarations *set, const struct node *entry)
{
	struct refusal refusal = loader_refusal(set->loader, entry);
	string_list words = loader_words(set->loader, entry->key);
	VECTOR_EACH(word, words) {
		const struct named *known = loader_find_name(&set->spellings, *word);
		uint32_t index = known && known->index >= set->first_option
		                         ? known->index
		                         : declare(set, entry->key, *word, false);
		set->loader->options.items[index].refusal = refusal;
	}
}

static void declare_set(struct declarations *set, const struct node *node)
{
	set->first_option = (uint32_t)set->loader->options.count;
	declare_words(set, node_find(node, "flags"), false);
	declare_words(set, node_find(node, "values"), true);
	const struct node *options = node_find(node, "options");
	if (loader_mapping(set->loader, options, NULL))
		VECTOR_EACH(entry, options->items)
			declare_with_roles(set, *entry);
	const struct node *refused = node_find(node, "refused");
	if (loader_mapping(set->loader, refused, NULL))
		VECTOR_EACH(entry, refused->items)
			declare_refused(set, *entry);
}

named_list loader_options(struct loader *loader, const struct node *command,
                          const struct node *groups, uint32_t style)
{
	struct declarations set = {
		.loader = loader, .style = style, .text = {(uint32_t)loader->roles.count, 1}};
	VECTOR_PUSH(loader->arena, loader->roles, (struct role){.kinds = ROLE_TEXT});
	declare_set(&set, command);

	const struct node *use = node_find(command, "use");
	string_list names = loader_words(loader, use);
	VECTOR_EACH(name, names) {
		const struct node *group = groups ? node_find(groups, *name) : NULL;
		if (!group)
			LOADER_ERROR(loader, use, "there is no group '%s'", *name);
		else if (loader_mapping(loader, group, "flags values options refused"))
			declare_set(&set, group);
	}
	if (style & STYLE_GNU) {
		set.first_option = (uint32_t)loader->options.count;
		declare(&set, command, "--help", false);
		declare(&set, command, "--version", false);
	}

	VECTOR_EACH(pending, set.pending) {
		struct rows values = loader_roles(loader, &set.spellings, pending->roles, false);
		if (!values.count || values.count > MAX_VALUES)
			LOADER_ERROR(loader, pending->roles,
			             "an option here takes one or two values");
		loader->options.items[pending->option].values = values;
	}
	return set.spellings;
}
