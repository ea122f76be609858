/* The build's tool for descriptions: describe tables|wrappers|json|manual FILE.yaml… */
#include "analyzer/catalogue/generator/generator.h"
#include "base/file.h"
#include "base/path.h"

#include <stdio.h>
#include <sysexits.h>
#include <unistd.h>

enum { MAX_FILE_SIZE = 1 << 20 };

static const struct writer {
	const char *name;
	void (*write)(struct generator *, struct buffer *);
} writers[] = {{"tables", describe_tables},
               {"wrappers", describe_wrappers},
               {"json", describe_json},
               {"manual", describe_manual}};

static bool add_file(struct generator *generator, const char *path)
{
	struct loader *loader = &generator->loader;
	struct buffer text = {.arena = loader->arena};
	int error = file_read(path, MAX_FILE_SIZE, &text);
	if (error) {
		buffer_printf(loader->messages, "%s: %s\n", path, strerror(error));
		return false;
	}
	struct document *document = ARENA_NEW(loader->arena, struct document);
	*document = (struct document){path, buffer_text(&text), text.length};
	const struct node *description = document_parse(loader->arena, document, loader->messages);
	if (!description)
		return false;

	const char *file = path_last_name(path);
	size_t length = strlen(file) - (text_ends_with(file, ".yaml") ? strlen(".yaml") : 0);
	struct source source = {arena_strndup(loader->arena, file, length), description};
	loader_add(loader, source.name, description);
	VECTOR_PUSH(loader->arena, generator->sources, source);
	return true;
}

static int generate(struct arena *arena, const struct writer *writer, char **paths)
{
	struct buffer messages = {.arena = arena}, out = {.arena = arena};
	struct generator generator = {.loader = {.arena = arena, .messages = &messages}};
	bool readable = true;
	for (; *paths; paths++)
		readable &= add_file(&generator, *paths);
	if (!loader_finish(&generator.loader, &generator.tables) || !readable) {
		fputs(buffer_text(&messages), stderr);
		return EX_DATAERR;
	}
	writer->write(&generator, &out);
	return file_write_all(STDOUT_FILENO, out.bytes, out.length) ? EX_IOERR : EX_OK;
}

int main(int argc, char **argv)
{
	for (size_t i = 0; argc > 2 && i < COUNT_OF(writers); i++) {
		if (!text_equal(argv[1], writers[i].name))
			continue;
		struct arena arena = {0};
		int status = generate(&arena, &writers[i], argv + 2);
		arena_free(&arena);
		return status;
	}
	fputs("usage: describe tables|wrappers|json|manual FILE.yaml...\n", stderr);
	return EX_USAGE;
}
