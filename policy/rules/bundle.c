/* Reads a bundle's bytes. compiler/bundle/writer.c mirrors this file. */
#include "policy/rules/bundle.h"

enum { HEADER_SIZE = BUNDLE_MAGIC_SIZE + 4, INSTRUCTION_SIZE = 8 };

/* After the first fault every read gives zero, so that callers check once, at the end. */
struct reader {
	struct arena *arena;
	const uint8_t *next, *end;
	bool failed;
	unsigned version;
	const char *unknown_key;
};

static const uint8_t *take(struct reader *reader, size_t size)
{
	if (reader->failed || size > (size_t)(reader->end - reader->next)) {
		reader->failed = true;
		return NULL;
	}
	reader->next += size;
	return reader->next - size;
}

static uint64_t number_at(const uint8_t *bytes, size_t size)
{
	uint64_t number = 0;

	for (size_t i = 0; i < size; i++)
		number |= (uint64_t)bytes[i] << 8 * i;
	return number;
}

static uint64_t read_number(struct reader *reader, size_t size)
{
	const uint8_t *bytes = take(reader, size);

	return bytes ? number_at(bytes, size) : 0;
}

static unsigned read_choice(struct reader *reader, unsigned last)
{
	const uint64_t choice = read_number(reader, 1);

	reader->failed |= choice > last;
	return reader->failed ? 0 : (unsigned)choice;
}

static bool read_flag(struct reader *reader)
{
	return read_choice(reader, 1);
}

/* Each item takes a byte at least, so no true count is larger than what is left. */
static size_t read_count(struct reader *reader)
{
	const uint64_t count = read_number(reader, 4);

	reader->failed |= count > (size_t)(reader->end - reader->next);
	return reader->failed ? 0 : (size_t)count;
}

static const char *read_text(struct reader *reader)
{
	const uint8_t *nul = memchr(reader->next, '\0', (size_t)(reader->end - reader->next));

	reader->failed |= !nul;
	return reader->failed ? "" : (const char *)take(reader, (size_t)(nul - reader->next) + 1);
}

static void read_texts(struct reader *reader, string_list *list)
{
	for (size_t left = read_count(reader); left && !reader->failed; left--)
		VECTOR_PUSH(reader->arena, *list, read_text(reader));
}

/* Its last byte says whose layer it is: 1 for a managed one, 2 for the user's, else 0. */
static struct origin read_origin(struct reader *reader, bool *from_user)
{
	const char *file = read_text(reader);
	struct origin origin = {.file = *file ? file : NULL};

	origin.line = (uint32_t)read_number(reader, 4);
	const unsigned layer = read_choice(reader, from_user ? 2 : 1);
	origin.managed = layer == 1;
	if (from_user)
		*from_user = layer == 2;
	return origin;
}

static void read_paths(struct reader *reader, path_rules *list)
{
	for (size_t left = read_count(reader); left && !reader->failed; left--) {
		struct path_rule rule = {0};
		rule.pattern.anchor = read_choice(reader, ANCHOR_ANYWHERE);
		rule.pattern.text = read_text(reader);
		rule.written = read_text(reader);
		rule.origin = read_origin(reader, NULL);
		rule.final = read_flag(reader);
		VECTOR_PUSH(reader->arena, *list, rule);
	}
}

static void read_domains(struct reader *reader, domain_rules *list)
{
	for (size_t left = read_count(reader); left && !reader->failed; left--) {
		struct domain_rule rule = {.pattern = read_text(reader)};
		rule.origin = read_origin(reader, &rule.from_user);
		VECTOR_PUSH(reader->arena, *list, rule);
	}
}

static bool is_valid_single(const struct key *key, uint64_t number)
{
	for (const struct key_choice *choice = key->choices; choice && choice->word; choice++)
		if (choice->stored == number)
			return true;
	return key->type != TYPE_CHOICE && (key->type != TYPE_BOOLEAN || number <= 1);
}

static void read_value(struct reader *reader, const struct key *key, struct sandbox_rules *rules)
{
	void *field = (char *)rules + key->offset;

	if (key->type < TYPE_FILE) {
		const uint64_t number = read_number(reader, key->size == 8 ? 8 : 1);
		reader->failed |= !is_valid_single(key, number);
		sandbox_key_set(key, field, number);
	} else if (key->type == TYPE_PATHS) {
		read_paths(reader, field);
	} else if (key->type == TYPE_DOMAINS) {
		read_domains(reader, field);
	} else if (key->type == TYPE_PORTS) {
		for (size_t left = read_count(reader); left && !reader->failed; left--)
			VECTOR_PUSH(reader->arena, *(port_numbers *)field,
			            (uint16_t)read_number(reader, 2));
	} else {
		read_texts(reader, field);
		VECTOR_EACH(text, *(string_list *)field)
			reader->failed |= key->type == TYPE_ASSIGNMENTS && !strchr(*text, '=');
	}
}

/* Version 1 has no names: it holds these keys in this order, and the ceiling after the mode. */
static void read_version_1_rules(struct reader *reader, struct sandbox_rules *rules)
{
	static const enum sandbox_key_id order[] = {
		SANDBOX_KEY_ALLOW_DEGRADED,
		SANDBOX_KEY_EXEC,
		SANDBOX_KEY_ALLOW_WRITE,
		SANDBOX_KEY_DENY_WRITE,
		SANDBOX_KEY_ALLOW_READ,
		SANDBOX_KEY_DENY_READ,
		SANDBOX_KEY_FILESYSTEM_DISABLED,
		SANDBOX_KEY_WORKSPACE,
		SANDBOX_KEY_HOME,
		SANDBOX_KEY_SHARED_TEMP,
		SANDBOX_KEY_GIT,
		SANDBOX_KEY_CACHES,
		SANDBOX_KEY_NETWORK_MODE,
		SANDBOX_KEY_ALLOWED_DOMAINS,
		SANDBOX_KEY_DENIED_DOMAINS,
		SANDBOX_KEY_REGISTRIES,
		SANDBOX_KEY_STRICT_ALLOWLIST,
		SANDBOX_KEY_MANAGED_DOMAINS_ONLY,
		SANDBOX_KEY_LOCAL_BINDING,
		SANDBOX_KEY_HOST_PORTS,
		SANDBOX_KEY_UNIX_SOCKETS,
		SANDBOX_KEY_ENV_PASS,
		SANDBOX_KEY_ENV_DROP,
		SANDBOX_KEY_ENV_SET,
		SANDBOX_KEY_TIMEOUT,
		SANDBOX_KEY_MEMORY,
		SANDBOX_KEY_CPU,
		SANDBOX_KEY_PROCESSES,
		SANDBOX_KEY_FILE_SIZE,
	};

	for (size_t i = 0; i < COUNT_OF(order); i++) {
		read_value(reader, &sandbox_keys[order[i]], rules);
		if (order[i] == SANDBOX_KEY_NETWORK_MODE)
			rules->network.ceiling = read_choice(reader, NETWORK_OPEN);
	}
}

/* A key that the bundle's polc didn't have stays zero. */
static void read_rules(struct reader *reader, struct sandbox_rules *rules)
{
	for (size_t left = read_count(reader); left && !reader->failed; left--) {
		const char *name = read_text(reader);
		const struct key *key = sandbox_key_find(name);
		if (key)
			read_value(reader, key, rules);
		else if (!reader->failed)
			reader->unknown_key = name;
		reader->failed |= !key;
	}
	rules->network.ceiling = read_choice(reader, NETWORK_OPEN);
}

static void read_filter(struct reader *reader, struct filter *filter)
{
	filter->count = read_count(reader);
	reader->failed |= filter->count > FILTER_SIZE_LIMIT;
	const uint8_t *bytes = take(reader, filter->count * INSTRUCTION_SIZE);

	if (!bytes)
		return;
	filter->instructions = ARENA_ARRAY(reader->arena, struct instruction, filter->count);
	for (size_t i = 0; i < filter->count; i++, bytes += INSTRUCTION_SIZE)
		filter->instructions[i] =
			(struct instruction){.code = (uint16_t)number_at(bytes, 2),
		                             .if_true = bytes[2],
		                             .if_false = bytes[3],
		                             .constant = (uint32_t)number_at(bytes + 4, 4)};
}

static void read_sources(struct reader *reader, bundle_sources *sources)
{
	for (size_t left = read_count(reader); left && !reader->failed; left--) {
		struct bundle_source source = {.kind = read_choice(reader, SOURCE_KIND_COUNT - 1)};
		source.path = read_text(reader);
		const uint8_t *digest = take(reader, SHA256_SIZE);
		if (digest)
			memcpy(source.digest.bytes, digest, SHA256_SIZE);
		VECTOR_PUSH(reader->arena, *sources, source);
	}
}

static void read_body(struct reader *reader, struct bundle *bundle)
{
	bundle->policy_hash = read_text(reader);
	bundle->held = (unsigned)read_number(reader, reader->version == 1 ? 1 : 4);
	reader->failed |= bundle->held > HELD_ALL;
	bundle->has_syscall_rules = read_flag(reader);
	bundle->other_defaults =
		reader->version == 1 || read_number(reader, 8) != sandbox_defaults_stamp();
	(reader->version == 1 ? read_version_1_rules : read_rules)(reader, &bundle->rules);
	const unsigned kinds = read_choice(reader, FILTER_KIND_COUNT);
	for (size_t architecture = 0; architecture < ARCH_COUNT; architecture++)
		for (size_t kind = 0; kind < kinds; kind++)
			read_filter(reader, &bundle->filters[architecture][kind]);
	bundle->sbpl = read_text(reader);
	read_sources(reader, &bundle->sources);
}

static const char *decode(struct arena *arena, const void *bytes, size_t length, bool checked,
                          struct bundle *bundle)
{
	*bundle = (struct bundle){0};
	if (length < BUNDLE_MAGIC_SIZE || memcmp(bytes, BUNDLE_MAGIC, BUNDLE_MAGIC_SIZE) != 0)
		return "it is not a bundle, or is damaged";
	if (length < HEADER_SIZE + SHA256_SIZE)
		return "it is damaged: it is cut short";

	const size_t covered = length - SHA256_SIZE;
	const uint8_t *start = bytes;
	struct reader reader = {arena, start + BUNDLE_MAGIC_SIZE, start + covered, .failed = false};
	const unsigned version = reader.version = (unsigned)read_number(&reader, 4);

	if (version > BUNDLE_VERSION)
		return arena_printf(
			arena, "it has format version %u, which is newer than this program's (%d)",
			version, BUNDLE_VERSION);
	if (checked && memcmp(sha256(bytes, covered).bytes, reader.end, SHA256_SIZE) != 0)
		return "it is damaged: its checksum is wrong";
	read_body(&reader, bundle);
	if (reader.unknown_key)
		return arena_printf(arena, "it sets %s, which is newer than this program",
		                    text_visible(arena, reader.unknown_key));
	if (version == 0 || reader.failed || reader.next != reader.end)
		return "it is damaged: its content is malformed";
	return NULL;
}

const char *bundle_decode(struct arena *arena, const void *bytes, size_t length,
                          struct bundle *bundle)
{
	return decode(arena, bytes, length, true, bundle);
}

const char *bundle_decode_built_in(struct arena *arena, const void *bytes, size_t length,
                                   struct bundle *bundle)
{
	return decode(arena, bytes, length, false, bundle);
}

struct filter bundle_filter_with_key(struct arena *arena, struct filter filter,
                                     const uint64_t key[2])
{
	struct instruction *keyed = ARENA_ARRAY(arena, struct instruction, filter.count);

	for (size_t i = 0; i < filter.count; i++) {
		const uint32_t word = filter.instructions[i].constant - EXEC_KEY_PLACEHOLDER;
		keyed[i] = filter.instructions[i];
		if (word < EXEC_KEY_WORDS)
			keyed[i].constant = (uint32_t)(key[word / 2] >> 32 * (word % 2));
	}
	return (struct filter){keyed, filter.count};
}
