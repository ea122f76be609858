/* gzip, bzip2 and xz: unless told otherwise, they replace a file by one with another ending. */
#include "analyzer/catalogue/tables.h"
#include "analyzer/prover/value.h"

program_handler handle_compress;

static const struct compressor {
	const char *packer, *unpacker, *printers;
	const char *ending, *tar_ending;
} compressors[] = {
	{"gzip", "gunzip", "zcat gzcat", ".gz", ".tgz"},
	{"bzip2", "bunzip2", "bzcat", ".bz2", ".tbz2"},
	{"xz", "unxz", "xzcat", ".xz", ".txz"},
};

struct job {
	struct call *call;
	const struct compressor *compressor;
	bool unpacks, in_place, keeps, forces;
};

/* NULL unless the name has a known ending, with more than a folder before it. */
static const char *unpacked_name(const struct job *job, const char *name)
{
	const char *dot = strrchr(name, '.');
	if (!dot || dot == name || dot[-1] == '/')
		return NULL;
	int length = (int)(dot - name);
	if (text_equal(dot, job->compressor->ending))
		return arena_printf(job->call->arena, "%.*s", length, name);
	if (text_equal(dot, job->compressor->tar_ending))
		return arena_printf(job->call->arena, "%.*s.tar", length, name);
	return NULL;
}

static void report_file(const struct job *job, const char *name, struct span span)
{
	struct call *call = job->call;
	struct argument source = argument_from(name, span);
	struct argument result = argument_from(
		job->unpacks ? unpacked_name(job, name)
			     : arena_printf(call->arena, "%s%s", name, job->compressor->ending),
		span);
	call_touch(call, &source, EFFECT_READ, 0);
	if (!result.text) {
		call_unproven(call, span, REASON_VALUE,
		              "%s doesn't end in %s, so %s may try other names", name,
		              job->compressor->ending, call->invocation->name);
		return;
	}
#ifndef __linux__
	/* The zcat of macOS adds .Z to any name. */
	call_touch(
		call,
		&(struct argument){.text = arena_printf(call->arena, "%s.Z", name), .span = span},
		EFFECT_READ, 0);
#endif
	if (!job->in_place)
		return;
	/* bzip2 learns whether the result exists by opening it. */
	if (text_equal(job->compressor->packer, "bzip2"))
		call_touch(call, &result, EFFECT_READ, 0);
	if (job->forces)
		call_touch(call, &result, EFFECT_DELETE, TOUCH_NO_FOLLOW);
	call_touch(call, &result, EFFECT_CREATE, TOUCH_NO_FOLLOW);
	if (!job->keeps)
		call_touch(call, &source, EFFECT_DELETE, TOUCH_NO_FOLLOW);
}

static struct job job_of(struct call *call, const struct command_line *line)
{
	const char *name = call->invocation->name;
	const struct compressor *compressor = compressors;
	while (compressor < compressors + COUNT_OF(compressors) - 1 &&
	       !text_equal(name, compressor->packer) && !text_equal(name, compressor->unpacker) &&
	       !words_contain(compressor->printers, name))
		compressor++;
	bool examines = command_line_option(line, "-t") || command_line_option(line, "-l");
	bool told_to_unpack = command_line_option(line, "-d");
	bool prints = command_line_option(line, "-c") || words_contain(compressor->printers, name);
	return (struct job){
		.call = call,
		.compressor = compressor,
		.unpacks = examines || told_to_unpack || !text_equal(name, compressor->packer),
		/* Of -t and -d, the later one may win. */
		.in_place = !prints && (!examines || told_to_unpack),
		.keeps = command_line_option(line, "-k"),
		.forces = command_line_option(line, "-f"),
	};
}

void handle_compress(struct call *call, const struct command_line *line)
{
	struct job job = job_of(call, line);
	VECTOR_EACH(operand, line->operands) {
		string_list names = value_texts(call->arena, operand);
		if (!names.count)
			call_touch(call, operand,
			           job.in_place && !job.keeps ? EFFECT_DELETE : EFFECT_READ, 0);
		/* To bzip2, "-" can be a file. */
		VECTOR_EACH(name, names)
			if (!text_equal(*name, "-") || text_equal(job.compressor->packer, "bzip2"))
				report_file(&job, *name, operand->span);
	}
}
