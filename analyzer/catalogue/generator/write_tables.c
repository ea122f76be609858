/* Writes the tables as constant C arrays. */
#include "analyzer/catalogue/generator/generator.h"
#include "analyzer/catalogue/traits.h"

/* Every row is a run of 32-bit numbers, so one routine prints them all. */
static void write_rows(struct buffer *out, const char *declaration, const void *rows, size_t count,
                       size_t size)
{
	buffer_printf(out, "\nstatic const struct %s[] = {\n", declaration);
	for (size_t offset = 0; offset < count * size; offset += sizeof(uint32_t)) {
		uint32_t number;
		memcpy(&number, (const char *)rows + offset, sizeof number);
		buffer_printf(out, "%s%u%s", offset % size ? " " : "\t{", number,
		              (offset + sizeof number) % size ? "," : "},\n");
	}
	buffer_add_text(out, "\t{0},\n};\n");
}

#define WRITE_VECTOR(out, declaration, vector)                                                     \
	write_rows(out, declaration, (vector).items, (vector).count, sizeof *(vector).items)

static void write_strings(struct buffer *out, const struct buffer *strings)
{
	buffer_add_text(out, "\nstatic const char strings[] =\n\t\"");
	for (size_t i = 0; i < strings->length; i++) {
		unsigned char byte = (unsigned char)strings->bytes[i];
		if (!byte)
			buffer_add_text(out, "\\0\"\n\t\"");
		else if (byte < ' ' || byte > '~' || strchr("\"\\?", byte))
			buffer_printf(out, "\\%03o", byte);
		else
			buffer_add_char(out, (char)byte);
	}
	buffer_add_text(out, "\";\n\n");
}

void describe_tables(struct generator *generator, struct buffer *out)
{
	const struct loader *loader = &generator->loader;
	const struct tables *tables = &generator->tables;
	buffer_add_text(out, "/* Generated from analyzer/programs. */\n"
	                     "#include \"analyzer/catalogue/tables.h\"\n\n"
	                     "#pragma GCC diagnostic ignored \"-Wmissing-braces\"\n");
	WRITE_VECTOR(out, "role roles", loader->roles);
	WRITE_VECTOR(out, "option_entry options", loader->options);
	WRITE_VECTOR(out, "name_entry names", loader->names);
	WRITE_VECTOR(out, "command_entry commands", loader->commands);
	WRITE_VECTOR(out, "install_entry installs", loader->installs);
	write_rows(out, "program programs", tables->programs, tables->program_count,
	           sizeof *tables->programs);
	write_strings(out, &loader->strings);

	VECTOR_EACH(name, loader->handlers)
		buffer_printf(out, "program_handler handle_%s;\n", *name);
	buffer_add_text(out, "\nstatic program_handler *const handlers[] = {\n");
	VECTOR_EACH(name, loader->handlers)
		buffer_printf(out, "\thandle_%s,\n", *name);
	buffer_printf(
		out,
		"\tNULL,\n};\n\nconst struct tables catalogue_builtin_tables = {\n"
		"\tstrings, roles, options, names, commands, installs, programs, %zu, handlers,\n};\n",
		tables->program_count);
}

void describe_wrappers(struct generator *generator, struct buffer *out)
{
	const struct tables *tables = &generator->tables;

	buffer_add_text(out, "/* Generated from analyzer/programs. */\n"
	                     "static const char *const wrapper_names[] = {\n");
	for (size_t i = 0; i < tables->program_count; i++)
		if (tables->programs[i].traits &
		    (PROGRAM_LAUNCHER | PROGRAM_RUNS_PER_FILE | PROGRAM_SETS_VARIABLES))
			buffer_printf(out, "\t\"%s\",\n",
			              tables_text(tables, tables->programs[i].name.text));
	buffer_add_text(out, "};\n");
}
