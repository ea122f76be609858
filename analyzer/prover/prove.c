/* One proof from start to verdict. */
#include "analyzer/prover/path_access.h"
#include "analyzer/prover/run.h"

static bool is_plain_word(const struct word *word)
{
	for (const struct part *part = word->parts; part; part = part->next)
		if (part->kind != PART_TEXT || (part->quoting == QUOTE_NONE &&
		                                (strpbrk(part->text, "*?[") || *part->text == '~')))
			return false;
	return true;
}

static bool is_plain_command(const struct command *command)
{
	if (command->kind != COMMAND_SIMPLE || command->assignments || command->redirects)
		return false;
	for (const struct word *word = command->words; word; word = word->next)
		if (!is_plain_word(word))
			return false;
	return true;
}

/* NULL if it is one pipeline of plain words and brace lists. */
static const struct command *first_beyond_simple(const struct command *command)
{
	if (command->kind != COMMAND_PIPELINE)
		return is_plain_command(command) ? NULL : command;
	if (command->negated || command->timed)
		return command;
	for (const struct command *stage = command->body; stage; stage = stage->next)
		if (!is_plain_command(stage) || stage->joint == JOINT_PIPE_BOTH)
			return stage;
	return NULL;
}

static void check_syntax_policy(struct prover *prover)
{
	const struct command *beyond = prover->script ? first_beyond_simple(prover->script) : NULL;

	prover->proof->simple = prover->script && !beyond;
	if (beyond && prover->request->policy->proofs.simple_syntax)
		prover_unproven(
			prover, beyond->span, REASON_POLICY,
			"proofs.syntax is simple, and this is more than one pipeline of plain words");
}

static void check_descriptors(struct prover *prover)
{
	const struct descriptor_use *use = &prover->descriptors;

	if (use->file_opened && (use->wrote_other || (use->wrote_output && use->shuffled)))
		prover_unproven(prover, use->span, REASON_VALUE,
		                "this may write to a file that was opened for reading");
}

/* One reason stands for all the paths, since each is listed as an effect. */
static void check_unseen_files(struct prover *prover)
{
	struct proof *proof = prover->proof;
	bool uses_files = proof->guessed |= prover->tree.has_guessed;

	VECTOR_EACH(effect, proof->effects)
		uses_files |= effect->kind != EFFECT_CONNECT;
	if (uses_files && prover->tree.unseen)
		prover_unproven(prover, (struct span){0, (uint32_t)prover->request->length},
		                REASON_NO_DISK,
		                "it uses files, and without the disk nothing is known about them");
}

static const struct world *first_world(struct prover *prover)
{
	const char *pwd = prover->request->cwd;
	const struct resolution found = resolve_path(&prover->tree, "/", pwd, true);
	/* Below a closed folder, a shell reaches by relative paths what can't be looked at. */
	const bool known = !found.problem && found.places.count == 1 &&
	                   !(found.places.items[0].entry.kinds & KIND_SPECIAL) &&
	                   !tree_is_forbidden(&prover->tree, found.places.items[0].path);

	return world_in_folder(prover->arena, &(struct world){0},
	                       known ? found.places.items[0].path : NULL, known ? pwd : NULL);
}

static const char *only_folder(const world_set *worlds)
{
	const char *folder = NULL;

	VECTOR_EACH(world, *worlds) {
		const char *own = (*world)->pwd;
		if (!own || *own != '/' || (folder && !text_equal(folder, own)))
			return NULL;
		folder = own;
	}
	return folder;
}

static void run_once(struct prover *prover, const struct world *start)
{
	const world_set worlds = worlds_of(prover->arena, start);
	struct frame frame = {.kind = FRAME_SHELL};

	prover->frame = &frame;
	prover->latest_world = start;
	const struct flow flow =
		run_text(prover, prover->request->command, prover->request->length, &worlds);
	world_set ends = flow_worlds(prover->arena, &flow);
	worlds_add_all(prover->arena, &ends, &frame.jumped);
	run_uncalled_functions(prover, 0, &ends);
	VECTOR_EACH(end, ends)
		prover->proof->moves |=
			!(*end)->pwd || !start->pwd || !text_equal((*end)->pwd, start->pwd);
	prover->proof->final_folder = only_folder(&flow.succeeded);
	prover->frame = NULL;
}

static enum verdict verdict_of(const struct proof *proof)
{
	if (proof->reasons.count)
		return VERDICT_UNPROVEN;
	VECTOR_EACH(effect, proof->effects)
		if (effect_changes_tree(effect->kind))
			return VERDICT_CONFINED;
	return VERDICT_READ_ONLY;
}

bool proof_lists_processes(const struct proof *proof)
{
	VECTOR_EACH(each, proof->invocations)
		if ((*each)->lists_processes)
			return true;
	return false;
}

const struct proof *prover_prove(struct arena *arena, const struct proof_request *request)
{
	struct input input = {0};
	struct prover prover = {.arena = arena,
	                        .request = request,
	                        .proof = ARENA_NEW(arena, struct proof),
	                        .tree = {.arena = arena, .disk_cache = request->disk_cache},
	                        .secret_files = {.arena = arena, .roots = request->roots},
	                        .key.arena = arena,
	                        .shell = request->shell,
	                        .input = &input};

	if (request->roots->no_disk)
		prover.tree.unseen = request->roots;
	else
		tree_start_in(&prover.tree, request->cwd);
	const struct world *start = first_world(&prover);
	prover.proof->complete = true;
	/* What runs in the background meets the changes of everything after it. */
	for (size_t pass = 1; !prover.exhausted; pass++) {
		const size_t revision = prover.tree.revision;
		run_once(&prover, start);
		if (!prover.has_background || revision == prover.tree.revision)
			break;
		if (pass == MAX_PASSES)
			prover_give_up(&prover, (struct span){0}, "passes over one command",
			               MAX_PASSES);
	}
	check_descriptors(&prover);
	check_unseen_files(&prover);
	check_syntax_policy(&prover);
	prover.proof->verdict = verdict_of(prover.proof);
	return prover.proof;
}
