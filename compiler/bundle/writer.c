/* policy/rules/bundle.c mirrors this file. */
#include "compiler/bundle/writer.h"

struct writer {
	struct buffer *out;
	bool keep_paths;
};

static void write_number(const struct writer *writer, uint64_t number, size_t size)
{
	for (size_t i = 0; i < size; i++)
		buffer_add_char(writer->out, (char)(uint8_t)(number >> 8 * i));
}

static void write_choice(const struct writer *writer, unsigned choice)
{
	write_number(writer, choice, 1);
}

static void write_count(const struct writer *writer, size_t count)
{
	write_number(writer, count, 4);
}

static void write_text(const struct writer *writer, const char *text)
{
	buffer_add(writer->out, text, strlen(text) + 1);
}

static void write_texts(const struct writer *writer, const string_list *list)
{
	write_count(writer, list->count);
	VECTOR_EACH(text, *list)
		write_text(writer, *text);
}

static void write_origin(const struct writer *writer, struct origin origin, bool from_user)
{
	const char *file = origin.file ? origin.file : "";
	const char *slash = strrchr(file, '/');

	write_text(writer, slash && !writer->keep_paths ? slash + 1 : file);
	write_number(writer, origin.line, 4);
	write_choice(writer, origin.managed ? 1 : from_user ? 2 : 0);
}

static void write_paths(const struct writer *writer, const path_rules *list)
{
	write_count(writer, list->count);
	VECTOR_EACH(rule, *list) {
		write_choice(writer, rule->pattern.anchor);
		write_text(writer, rule->pattern.text);
		write_text(writer, rule->written);
		write_origin(writer, rule->origin, false);
		write_choice(writer, rule->final);
	}
}

static void write_domains(const struct writer *writer, const domain_rules *list)
{
	write_count(writer, list->count);
	VECTOR_EACH(rule, *list) {
		write_text(writer, rule->pattern);
		write_origin(writer, rule->origin, rule->from_user);
	}
}

static void write_value(const struct writer *writer, const struct key *key, const void *field)
{
	if (key->type < TYPE_FILE) {
		write_number(writer, sandbox_key_get(key, field), key->size == 8 ? 8 : 1);
	} else if (key->type == TYPE_PATHS) {
		write_paths(writer, field);
	} else if (key->type == TYPE_DOMAINS) {
		write_domains(writer, field);
	} else if (key->type == TYPE_PORTS) {
		const port_numbers *ports = field;
		write_count(writer, ports->count);
		VECTOR_EACH(port, *ports)
			write_number(writer, *port, 2);
	} else {
		write_texts(writer, field);
	}
}

static void write_rules(const struct writer *writer, const struct sandbox_rules *rules)
{
	write_number(writer, sandbox_defaults_stamp(), 8);
	write_count(writer, SANDBOX_KEY_COUNT);
	for (const struct key *key = sandbox_keys; key < sandbox_keys + SANDBOX_KEY_COUNT; key++) {
		write_text(writer, key->name);
		write_value(writer, key, (const char *)rules + key->offset);
	}
	write_choice(writer, rules->network.ceiling);
}

void filter_encode(struct filter filter, struct buffer *out)
{
	const struct writer *writer = &(struct writer){.out = out};

	for (size_t i = 0; i < filter.count; i++) {
		write_number(writer, filter.instructions[i].code, 2);
		write_number(writer, filter.instructions[i].if_true, 1);
		write_number(writer, filter.instructions[i].if_false, 1);
		write_number(writer, filter.instructions[i].constant, 4);
	}
}

static void write_filter(const struct writer *writer, struct filter filter)
{
	write_count(writer, filter.count);
	filter_encode(filter, writer->out);
}

static void write_sources(const struct writer *writer, const bundle_sources *sources)
{
	write_count(writer, sources->count);
	VECTOR_EACH(source, *sources) {
		write_choice(writer, source->kind);
		write_text(writer, writer->keep_paths ? source->path : "");
		buffer_add(writer->out, source->digest.bytes, SHA256_SIZE);
	}
}

void bundle_encode(const struct bundle *bundle, bool keep_paths, struct buffer *out)
{
	const struct writer writer = {out, keep_paths};
	const size_t start = out->length;

	buffer_add_text(out, BUNDLE_MAGIC);
	write_number(&writer, BUNDLE_VERSION, 4);
	write_text(&writer, bundle->policy_hash);
	write_number(&writer, bundle->held, 4);
	write_choice(&writer, bundle->has_syscall_rules);
	write_rules(&writer, &bundle->rules);
	write_choice(&writer, FILTER_KIND_COUNT);
	for (size_t architecture = 0; architecture < ARCH_COUNT; architecture++)
		for (size_t kind = 0; kind < FILTER_KIND_COUNT; kind++)
			write_filter(&writer, bundle->filters[architecture][kind]);
	write_text(&writer, bundle->sbpl);
	write_sources(&writer, &bundle->sources);

	const struct digest checksum = sha256(out->bytes + start, out->length - start);
	buffer_add(out, checksum.bytes, SHA256_SIZE);
}
