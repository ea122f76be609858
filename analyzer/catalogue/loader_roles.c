/* Reads roles: "read... stdio", or a mapping that makes one depend on options. */
#include "analyzer/catalogue/loader.h"

static const struct keyword kinds[] = {
	{"text", ROLE_TEXT},
	{"name", ROLE_NAME},
	{"inspect", ROLE_INSPECT},
	{"list", ROLE_LIST},
	{"read", ROLE_READ},
	{"create", ROLE_CREATE},
	{"write", ROLE_WRITE},
	{"delete", ROLE_DELETE},
	{"folder", ROLE_FOLDER},
	{"command", ROLE_COMMAND},
	{"rest", ROLE_REST},
	{"script", ROLE_SCRIPT},
	{"connect", ROLE_CONNECT},
	{"only-files", ROLE_ONLY_FILES},
	{"skip-files", ROLE_SKIP_FILES},
	{"skip-folders", ROLE_SKIP_FOLDERS},
	{"max-depth", ROLE_MAX_DEPTH},
};

static const struct keyword setting_modifiers[] = {
	{"stdio", MODIFIER_STDIO},          {"no-follow", TOUCH_NO_FOLLOW},
	{"recursive", TOUCH_RECURSIVE},     {"follow-below", TOUCH_FOLLOW_BELOW},
	{"skip-hidden", TOUCH_SKIP_HIDDEN}, {"as-folder", TOUCH_FOLDER},
	{"parents", TOUCH_PARENTS},         {"metadata", TOUCH_METADATA},
	{"replace", TOUCH_REPLACE},         {"ignore-files", TOUCH_IGNORE_FILES},
};

static const struct keyword clearing_modifiers[] = {
	{"follow", TOUCH_NO_FOLLOW},
	{"hidden", TOUCH_SKIP_HIDDEN},
};

/* "read", "read+write..." or "text...=a|b". */
static bool read_kinds(struct loader *loader, const char *word, struct role *role)
{
	size_t length = strcspn(word, ".=");
	const char *rest = word + length;
	string_list names =
		words_split(loader->arena, arena_strndup(loader->arena, word, length), "+");
	VECTOR_EACH(name, names) {
		const struct keyword *kind = LOADER_FIND_KEYWORD(kinds, *name);
		if (!kind)
			return false;
		role->kinds |= kind->value;
	}
	role->repeats = text_starts_with(rest, "...");
	if (role->repeats)
		rest += strlen("...");
	if (*rest == '=' && rest[1])
		role->pattern = loader_pool(loader, rest + 1);
	else if (*rest)
		return false;
	return role->kinds != 0;
}

static struct role read_role_words(struct loader *loader, const struct node *node, bool of_operands)
{
	struct role role = {0};
	string_list words = loader_words(loader, node);
	VECTOR_EACH(word, words) {
		const struct keyword *set = LOADER_FIND_KEYWORD(setting_modifiers, *word);
		const struct keyword *cleared = LOADER_FIND_KEYWORD(clearing_modifiers, *word);
		if (set)
			role.modifiers |= set->value;
		else if (cleared)
			role.cleared |= cleared->value;
		else if (text_starts_with(*word, "default="))
			role.fallback = loader_pool(loader, *word + strlen("default="));
		else if (text_starts_with(*word, "only="))
			role.only_files = loader_pool(loader, *word + strlen("only="));
		else if (word != words.items || !read_kinds(loader, *word, &role))
			LOADER_ERROR(loader, node, "'%s' is not a %s", *word,
			             word == words.items ? "role" : "modifier");
	}
	if (of_operands && role.kinds & (ROLE_FOLDER | ROLES_OF_FILTERS))
		LOADER_ERROR(loader, node, "only an option's value can have this role");
	if (!of_operands && (role.kinds & ROLE_COMMAND || role.repeats || role.fallback))
		LOADER_ERROR(loader, node, "only an operand can have this role");
	return role;
}

static struct rows load_changes(struct loader *loader, const named_list *spellings,
                                const struct node *with, bool of_operands)
{
	struct rows rows = {.first = (uint32_t)loader->roles.count};
	if (!loader_mapping(loader, with, NULL))
		return rows;
	VECTOR_EACH(item, with->items) {
		struct role change = read_role_words(loader, *item, of_operands);
		if (change.repeats || change.only_files ||
		    change.kinds & (ROLE_COMMAND | ROLES_OF_FILTERS))
			LOADER_ERROR(loader, *item, "'with' can't bring this role; use 'if'");
		change.when = loader_option_names(loader, spellings, (*item)->key);
		VECTOR_PUSH(loader->arena, loader->roles, change);
		rows.count++;
	}
	return rows;
}

static struct role read_role(struct loader *loader, const named_list *spellings,
                             const struct node *node, bool of_operands)
{
	bool is_mapping = node->kind == NODE_MAPPING;
	struct role role =
		read_role_words(loader, is_mapping ? node_find(node, "role") : node, of_operands);
	if (!role.kinds && !loader->failed)
		LOADER_ERROR(loader, node, "a role starts with its kind, such as text or read");
	if (role.kinds & ROLE_COMMAND)
		role.repeats = true;
	if (is_mapping) {
		loader_mapping(loader, node, of_operands ? "role if unless with" : "role with");
		role.when = loader_option_names(loader, spellings, node_find(node, "if"));
		role.unless = loader_option_names(loader, spellings, node_find(node, "unless"));
		role.changes =
			load_changes(loader, spellings, node_find(node, "with"), of_operands);
	}
	return role;
}

struct rows loader_roles(struct loader *loader, const named_list *spellings,
                         const struct node *node, bool of_operands)
{
	VECTOR(struct role) roles = {0};
	if (node && node->kind == NODE_SEQUENCE) {
		VECTOR_EACH(item, node->items)
			VECTOR_PUSH(loader->arena, roles,
			            read_role(loader, spellings, *item, of_operands));
	} else if (node) {
		VECTOR_PUSH(loader->arena, roles, read_role(loader, spellings, node, of_operands));
	}

	struct rows rows = {(uint32_t)loader->roles.count, (uint32_t)roles.count};
	const struct role *repeating = NULL;
	VECTOR_EACH(role, roles) {
		if (repeating && (role->repeats || repeating->kinds & ROLE_COMMAND))
			LOADER_ERROR(loader, node,
			             "only one operand may repeat, and a command comes last");
		if (role->repeats)
			repeating = role;
		VECTOR_PUSH(loader->arena, loader->roles, *role);
	}
	return rows;
}
