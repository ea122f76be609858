/* policy/rules/bundle.c mirrors this file, field for field. */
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

static void write_origin(const struct writer *writer, struct origin origin)
{
	const char *file = origin.file ? origin.file : "";
	const char *slash = strrchr(file, '/');

	write_text(writer, slash && !writer->keep_paths ? slash + 1 : file);
	write_number(writer, origin.line, 4);
	write_choice(writer, origin.managed);
}

static void write_paths(const struct writer *writer, const path_rules *list)
{
	write_count(writer, list->count);
	VECTOR_EACH(rule, *list) {
		write_choice(writer, rule->pattern.anchor);
		write_text(writer, rule->pattern.text);
		write_text(writer, rule->written);
		write_origin(writer, rule->origin);
		write_choice(writer, rule->final);
	}
}

static void write_domains(const struct writer *writer, const domain_rules *list)
{
	write_count(writer, list->count);
	VECTOR_EACH(rule, *list) {
		write_text(writer, rule->pattern);
		write_origin(writer, rule->origin);
	}
}

static void write_filesystem(const struct writer *writer, const struct filesystem_rules *rules)
{
	write_paths(writer, &rules->allow_write);
	write_paths(writer, &rules->deny_write);
	write_paths(writer, &rules->allow_read);
	write_paths(writer, &rules->deny_read);
	write_choice(writer, rules->disabled);
	write_choice(writer, rules->workspace_read_only);
	write_choice(writer, rules->home_hidden);
	write_choice(writer, rules->shared_temp);
	write_choice(writer, rules->git_commits);
	write_choice(writer, rules->caches);
}

static void write_network(const struct writer *writer, const struct network_rules *rules)
{
	write_choice(writer, rules->mode);
	write_choice(writer, rules->ceiling);
	write_domains(writer, &rules->allowed_domains);
	write_domains(writer, &rules->denied_domains);
	write_domains(writer, &rules->registries);
	write_choice(writer, rules->strict_allowlist);
	write_choice(writer, rules->managed_domains_only);
	write_choice(writer, rules->allow_local_binding);
	write_count(writer, rules->host_ports.count);
	VECTOR_EACH(port, rules->host_ports)
		write_number(writer, *port, 2);
	write_paths(writer, &rules->unix_sockets);
}

static void write_rules(const struct writer *writer, const struct sandbox_rules *rules)
{
	write_choice(writer, rules->allow_degraded);
	write_choice(writer, rules->exec);
	write_filesystem(writer, &rules->filesystem);
	write_network(writer, &rules->network);
	write_texts(writer, &rules->environment.pass);
	write_texts(writer, &rules->environment.drop);
	write_texts(writer, &rules->environment.set);
	write_number(writer, rules->limits.timeout_seconds, 8);
	write_number(writer, rules->limits.memory_bytes, 8);
	write_number(writer, rules->limits.cpu_seconds, 8);
	write_number(writer, rules->limits.processes, 8);
	write_number(writer, rules->limits.file_size_bytes, 8);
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
	write_choice(&writer, bundle->held);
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
