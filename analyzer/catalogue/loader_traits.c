/* Reads what a description says apart from effects: traits, installs, spellings and synonyms. */
#include "analyzer/catalogue/loader.h"
#include "analyzer/catalogue/traits.h"

static const struct keyword traits[] = {
#define X(name, text) {text, PROGRAM_##name},
	PROGRAM_TRAITS(X)
#undef X
};

static const struct keyword ecosystems[] = {{"node", ECOSYSTEM_NODE},
                                            {"python", ECOSYSTEM_PYTHON},
                                            {"go", ECOSYSTEM_GO},
                                            {"rust", ECOSYSTEM_RUST}};

static const struct keyword install_forms[] = {
	{"needs-names", INSTALL_NEEDS_NAMES},
	{"bare", INSTALL_BARE},
	{"flag-follows-name", INSTALL_FLAG_FOLLOWS_NAME},
};

static const struct keyword redactions[] = {
	{"value", REDACT_VALUE}, {"login", REDACT_LOGIN}, {"shell", REDACT_SHELL}};

enum {
	TRAITS_OF_SUBCOMMANDS = PROGRAM_EXPORTS_HISTORY | PROGRAM_NO_PREFIX | PROGRAM_RUNNER |
	                        PROGRAM_NEEDS_LOGIN | PROGRAM_WORKS_LOCALLY | PROGRAM_FETCHES |
	                        PROGRAM_FETCHES_MISSING | PROGRAM_FETCHES_NAMED,
};

static uint32_t load_keywords(struct loader *loader, const struct node *node,
                              const struct keyword *table, size_t count, const char *kind)
{
	const string_list words = loader_words(loader, node);
	uint32_t bits = 0;

	VECTOR_EACH(word, words) {
		const struct keyword *known = loader_find_keyword(table, count, *word);
		if (known)
			bits |= known->value;
		else
			LOADER_ERROR(loader, node, "'%s' is not %s", *word, kind);
	}
	return bits;
}

static uint32_t load_trait_names(struct loader *loader, const struct node *node)
{
	return load_keywords(loader, node, traits, COUNT_OF(traits), "a trait");
}

static struct rows load_subcommand_traits(struct loader *loader, const struct node *node)
{
	named_list all = {0};

	if (!loader_mapping(loader, node, NULL))
		return (struct rows){0};
	VECTOR_EACH(entry, node->items) {
		const uint32_t bits = load_trait_names(loader, (*entry)->key);
		const string_list words = loader_words(loader, *entry);
		if (bits & ~(uint32_t)TRAITS_OF_SUBCOMMANDS)
			LOADER_ERROR(loader, (*entry)->key, "a subcommand can't have this trait");
		VECTOR_EACH(word, words) {
			const struct named *earlier = loader_find_name(&all, *word);
			if (earlier)
				all.items[earlier - all.items].index |= bits;
			else
				VECTOR_PUSH(loader->arena, all, (struct named){*word, bits});
		}
	}
	return loader_store_names(loader, &all);
}

static pooled load_words(struct loader *loader, const struct node *node, const char *key)
{
	return loader_pool(loader, loader_joined_words(loader, node_find(node, key)));
}

static void load_install(struct loader *loader, const struct node *node)
{
	if (!loader_mapping(
		    loader, node,
		    "ecosystem before subcommands flags values files add unset rebuild form"))
		return;
	if (!node_find(node, "ecosystem") || !node_find(node, "subcommands"))
		LOADER_ERROR(loader, node, "an install needs 'ecosystem' and 'subcommands'");
	struct install_entry entry = {0};
	entry.before = load_words(loader, node, "before");
	entry.subcommands = load_words(loader, node, "subcommands");
	entry.flags = load_words(loader, node, "flags");
	entry.values = load_words(loader, node, "values");
	entry.files = load_words(loader, node, "files");
	entry.added_flag = load_words(loader, node, "add");
	entry.unset = load_words(loader, node, "unset");
	entry.rebuild = load_words(loader, node, "rebuild");
	entry.ecosystem = load_keywords(loader, node_find(node, "ecosystem"), ecosystems,
	                                COUNT_OF(ecosystems), "an ecosystem");
	entry.form = load_keywords(loader, node_find(node, "form"), install_forms,
	                           COUNT_OF(install_forms), "a form of install");
	VECTOR_PUSH(loader->arena, loader->installs, entry);
}

static struct rows load_installs(struct loader *loader, const struct node *node)
{
	const uint32_t first = (uint32_t)loader->installs.count;

	if (node && loader->builtin)
		LOADER_ERROR(loader, node->key, "only a built-in description can have installs");
	else if (node && node->kind != NODE_SEQUENCE)
		LOADER_ERROR(loader, node, "expected a sequence of ways to install");
	else if (node)
		VECTOR_EACH(item, node->items)
			load_install(loader, *item);
	return (struct rows){first, (uint32_t)loader->installs.count - first};
}

static struct login_entry load_login(struct loader *loader, const struct node *node)
{
	struct login_entry entry = {0};

	if (!loader_mapping(loader, node,
	                    "kind hosts api files state variables sockets socket-variable "
	                    "sets-socket-variable token-key server-key helper-key uses"))
		return entry;
	const char *kind = loader_joined_words(loader, node_find(node, "kind"));
	if (*kind && !words_contain("git ssh npm", kind))
		LOADER_ERROR(loader, node_find(node, "kind"), "'kind' must be git, ssh or npm");
	entry.present = true;
	entry.kind = loader_pool(loader, kind);
	entry.hosts = load_words(loader, node, "hosts");
	entry.api = load_words(loader, node, "api");
	entry.files = load_words(loader, node, "files");
	entry.state = load_words(loader, node, "state");
	entry.variables = load_words(loader, node, "variables");
	entry.sockets = load_words(loader, node, "sockets");
	entry.sets_socket_variable = node_find(node, "sets-socket-variable") != NULL;
	entry.socket_variable =
		load_words(loader, node,
	                   entry.sets_socket_variable ? "sets-socket-variable" : "socket-variable");
	entry.token_key = load_words(loader, node, "token-key");
	entry.server_key = load_words(loader, node, "server-key");
	entry.helper_key = load_words(loader, node, "helper-key");
	entry.uses = load_words(loader, node, "uses");
	return entry;
}

static void add_once(struct loader *loader, named_list *all, const struct node *node,
                     const char *key, pooled value)
{
	if (loader_find_name(all, key))
		LOADER_ERROR(loader, node, "'%s' is declared twice", key);
	VECTOR_PUSH(loader->arena, *all, (struct named){key, value});
}

/* `rm: -f|--force` gives the rows "rm -f" and "rm --force". Both lead to "-f|--force". */
static void add_spellings(struct loader *loader, named_list *all, const struct node *entry,
                          const char *declared)
{
	const string_list paths = words_split(loader->arena, entry->key->text, "|");
	const string_list spellings = words_split(loader->arena, declared, "|=");
	const pooled whole = loader_pool(loader, declared);

	VECTOR_EACH(spelling, spellings) {
		if (**spelling != '-')
			LOADER_ERROR(loader, entry, "'%s' is not an option", *spelling);
		VECTOR_EACH(path, paths)
			add_once(loader, all, entry,
			         text_equal(*path, "*")
			                 ? *spelling
			                 : arena_printf(loader->arena, "%s %s", *path, *spelling),
			         whole);
	}
}

static struct rows load_spellings(struct loader *loader, const struct node *node)
{
	named_list all = {0};

	if (!loader_mapping(loader, node, NULL))
		return (struct rows){0};
	VECTOR_EACH(entry, node->items) {
		const string_list options = loader_words(loader, *entry);
		VECTOR_EACH(option, options)
			add_spellings(loader, &all, *entry, *option);
	}
	return loader_store_names(loader, &all);
}

static struct rows load_synonyms(struct loader *loader, const struct node *node)
{
	named_list all = {0};

	if (!loader_mapping(loader, node, NULL))
		return (struct rows){0};
	VECTOR_EACH(entry, node->items) {
		const string_list keys = words_split(loader->arena, (*entry)->key->text, "|");
		const pooled meaning = loader_pool(loader, loader_joined_words(loader, *entry));
		if (!meaning)
			LOADER_ERROR(loader, *entry, "expected the words that this stands for");
		VECTOR_EACH(key, keys)
			add_once(loader, &all, *entry, *key, meaning);
	}
	return loader_store_names(loader, &all);
}

static struct rows load_redactions(struct loader *loader, const struct node *node)
{
	named_list all = {0};

	if (node && loader->builtin)
		LOADER_ERROR(loader, node->key, "only a built-in description can have redact");
	if (!loader_mapping(loader, node, "value login shell"))
		return (struct rows){0};
	VECTOR_EACH(entry, node->items) {
		const struct keyword *kind = LOADER_FIND_KEYWORD(redactions, (*entry)->key->text);
		const string_list words = loader_words(loader, *entry);
		for (size_t i = 0; kind && i < words.count; i++)
			add_once(loader, &all, *entry, words.items[i], kind->value);
	}
	return loader_store_names(loader, &all);
}

void loader_traits(struct loader *loader, const struct node *node, struct program *program)
{
	program->traits = load_trait_names(loader, node_find(node, "traits"));
	program->subcommand_traits =
		load_subcommand_traits(loader, node_find(node, "subcommand-traits"));
	program->installs = load_installs(loader, node_find(node, "installs"));
	program->login = load_login(loader, node_find(node, "login"));
	program->redactions = load_redactions(loader, node_find(node, "redact"));
	program->spellings = load_spellings(loader, node_find(node, "spellings"));
	program->synonyms = load_synonyms(loader, node_find(node, "synonyms"));
}
