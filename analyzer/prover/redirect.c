/* Redirections: the files that they open, and what they leave known of input and output. */
#include "analyzer/prover/run.h"

struct opening {
	struct prover *prover;
	struct redirection *redirection;
	const struct redirect *redirect;
	int descriptor;
	struct input input; /* what descriptor 0 would be, over all worlds so far */
	bool is_first_world, may_close;
};

static bool reads(enum redirect_kind kind)
{
	return kind == REDIRECT_READ || kind == REDIRECT_READ_WRITE || kind == REDIRECT_DUP_READ ||
	       kind == REDIRECT_HERE_DOC || kind == REDIRECT_HERE_STRING;
}

static bool has_text(const struct word *word)
{
	for (const struct part *part = word->parts; part; part = part->next)
		if (part->kind == PART_TEXT && part->length)
			return true;
	return false;
}

static void open_text(struct opening *opening, struct expansion *expansion)
{
	const struct word *word = opening->redirect->target;
	const bool is_string = opening->redirect->kind == REDIRECT_HERE_STRING;
	const struct argument value = expand_value(expansion, word);
	struct stream stream = {0};

	if (value.text)
		stream = stream_from(
			is_string ? arena_printf(opening->prover->arena, "%s\n", value.text)
				  : value.text);
	else if (is_string && value.choices.count && !value.many &&
	         (value_traits(&value) & TRAIT_NO_BLANK))
		stream = (struct stream){
			.kind = STREAM_LINES, .lines = value.choices, .terminator = '\n'};
	opening->input.stream =
		opening->is_first_world ? stream : stream_join(&opening->input.stream, &stream);
	/* A large one is a temporary file, which is as good; an empty one is /dev/null. */
	opening->input.is_pipe = is_string || has_text(word);
}

/* bash opens a connection for these. Returns the address, or NULL. */
static const char *address_in(const char *path)
{
	return text_starts_with(path, "/dev/tcp/") || text_starts_with(path, "/dev/udp/")
	               ? path + strlen("/dev/tcp/")
	               : NULL;
}

/* A folder that is held open gives /dev/fd/N/name a meaning. */
static void check_not_folder(struct call *shell, const struct argument *path, const char *text)
{
	if (*text != '/' && !shell->world->cwd)
		return;
	const struct resolution found =
		resolve_path(&shell->prover->tree, shell->world->cwd, text, true);
	VECTOR_EACH(place, found.places)
		if (place->entry.kinds & KIND_FOLDER)
			call_unproven(shell, path->span, REASON_CONSTRUCT,
			              "%s is a folder, and is opened as a file", text);
}

static void open_path(struct opening *opening, struct call *shell, const struct argument *path)
{
	const enum redirect_kind kind = opening->redirect->kind;
	const string_list texts = value_texts(shell->arena, path);

	VECTOR_EACH(text, texts) {
		const char *address = address_in(*text);
		if (address) {
			call_note(shell, EFFECT_CONNECT,
			          arena_strndup(shell->arena, address, strcspn(address, "/")),
			          path->span);
			call_unproven(shell, path->span, REASON_NETWORK, "%s opens a connection",
			              *text);
			return;
		}
	}
	if (kind != REDIRECT_READ)
		call_touch(shell, path, EFFECT_WRITE, 0);
	if (kind != REDIRECT_READ && kind != REDIRECT_READ_WRITE)
		return;
	call_touch(shell, path, EFFECT_READ, 0);
	VECTOR_EACH(text, texts) {
		opening->prover->descriptors.file_opened |= !text_equal(*text, "/dev/null");
		check_not_folder(shell, path, *text);
	}
	opening->prover->descriptors.shuffled |= opening->descriptor != 0;
}

/* False if the word is a file's name instead. */
static bool duplicate(struct opening *opening, const struct argument *source)
{
	struct prover *prover = opening->prover;
	const char *text = source->text;
	const size_t digits = text ? strspn(text, "0123456789") : 0;

	if (!text || !*text || (text[digits] && !text_equal(text + digits, "-")))
		return false;
	opening->may_close |= !digits;
	if (!digits)
		return true;
	const int number = digits == 1 ? *text - '0' : TRACKED_DESCRIPTORS;
	if (text[digits])
		prover_unproven(prover, source->span, REASON_CONSTRUCT,
		                "moving a descriptor may close it for good");
	if (!prover_holds_descriptor(prover, number))
		prover_unproven(prover, source->span, REASON_VALUE,
		                "where descriptor %.*s leads isn't known", (int)digits, text);
	prover->descriptors.shuffled |= number != 1 && number != 2;
	prover->input->being_read |= number == 0;
	return true;
}

/* For its error message, bash expands the word again, with a substitution's own text in it. */
static void check_expansion_on_error(struct prover *prover, const struct word *word)
{
	const char *typed = arena_strndup(prover->arena, prover->source + word->span.start,
	                                  word->span.end - word->span.start);

	if (strpbrk(typed, "*?[") && (strstr(typed, "$(") || strchr(typed, '`')))
		prover_unproven(prover, word->span, REASON_CONSTRUCT,
		                "if this can't be opened, bash takes its text for a wildcard");
}

static void open_word(struct opening *opening, struct expansion *expansion)
{
	const enum redirect_kind kind = opening->redirect->kind;
	struct call shell = prover_as_shell(opening->prover, expansion->world);
	argument_list targets = {0};

	if (opening->is_first_world)
		check_expansion_on_error(opening->prover, opening->redirect->target);
	expand_target(expansion, opening->redirect->target, &targets);
	VECTOR_EACH(target, targets) {
		const bool is_discarded = target->text && text_equal(target->text, "/dev/null");
		opening->redirection->may_fail |= !is_discarded;
		opening->redirection->changes_output |= !is_discarded && kind != REDIRECT_READ;
		if ((kind == REDIRECT_DUP_READ || kind == REDIRECT_DUP_WRITE) &&
		    duplicate(opening, target))
			continue;
		open_path(opening, &shell, target);
	}
	opening->redirection->may_fail |=
		targets.count != 1 || kind == REDIRECT_DUP_READ || kind == REDIRECT_DUP_WRITE;
}

static void open_one(struct prover *prover, struct redirection *redirection,
                     const struct redirect *redirect, const world_set *worlds)
{
	struct opening opening = {.prover = prover,
	                          .redirection = redirection,
	                          .redirect = redirect,
	                          .is_first_world = true};

	opening.descriptor =
		redirect->descriptor >= 0 ? redirect->descriptor : !reads(redirect->kind);
	/* dash expands all the words before it opens any, so they may read the outer input. */
	struct input *const input = prover->input, unknown = {0};
	prover->input = &unknown;
	VECTOR_EACH(world, *worlds) {
		struct expansion expansion = {.prover = prover, .world = *world, .unordered = true};
		if (redirect->kind == REDIRECT_HERE_DOC || redirect->kind == REDIRECT_HERE_STRING)
			open_text(&opening, &expansion);
		else
			open_word(&opening, &expansion);
		if (expansion.world != *world)
			prover_unproven(
				prover, redirect->span, REASON_CONSTRUCT,
				"shells differ on whether an assignment in a redirection lasts");
		opening.is_first_world = false;
	}
	prover->input = input;
	if (unknown.being_read || unknown.was_lost || input->being_read) {
		input_lose(input);
		input_lose(redirection->outer_input);
	}
	redirection->changes_output |=
		opening.descriptor == 1 ||
		(opening.descriptor != 0 && redirect->kind == REDIRECT_READ) ||
		redirect->kind == REDIRECT_BOTH || redirect->kind == REDIRECT_BOTH_APPEND ||
		redirect->kind == REDIRECT_DUP_WRITE;
	redirection->may_fail |= opening.descriptor >= TRACKED_DESCRIPTORS;
	if (opening.descriptor < TRACKED_DESCRIPTORS) {
		const unsigned bit = 1U << opening.descriptor;
		prover->opened |= bit;
		prover->closed = opening.may_close ? prover->closed | bit : prover->closed & ~bit;
	}
	if (opening.descriptor != 0)
		return;
	/* zsh reads a pipe and each redirection in turn. */
	if (prover->shell == SHELL_ZSH &&
	    (prover->input->is_pipe || prover->input == &redirection->input)) {
		input_lose(prover->input);
		input_lose(&opening.input);
	}
	redirection->input = opening.input;
	prover->input = &redirection->input;
}

void redirection_open(struct prover *prover, struct redirection *redirection,
                      const struct redirect *redirects, const world_set *worlds)
{
	*redirection = (struct redirection){.outer_input = prover->input,
	                                    .outer_opened = prover->opened,
	                                    .outer_closed = prover->closed};
	for (const struct redirect *redirect = redirects;
	     redirect && prover_step(prover, redirect->span); redirect = redirect->next)
		open_one(prover, redirection, redirect, worlds);
}

void redirection_close(struct prover *prover, const struct redirection *redirection,
                       struct flow *flow)
{
	prover->input = redirection->outer_input;
	prover->opened = redirection->outer_opened;
	prover->closed = redirection->outer_closed;
	if (redirection->changes_output)
		flow->output = (struct stream){0};
	else if (redirection->may_fail)
		flow->output = stream_or_nothing(&flow->output);
}
