/* Whether a line runs in steps, where it is cut, and the one answer that stands for all of them. */
#include "analyzer/decision/steps.h"

#include "analyzer/decision/evaluation.h"
#include "analyzer/decision/login/login.h"
#include "analyzer/prover/variables.h"
#include "policy/rules/places.h"

#include <ctype.h>

/* What a first, cheap look at one part shows. */
struct sketch {
	const char *setup; /* the cds and assignments before it, each followed by && */
	const char *needs; /* equal for parts that need the same; NULL for a proven one */
	bool wide;         /* it needs more than the usual profile */
	bool sets;         /* a cd or an assignment whose result can be believed */
	bool fits;         /* by itself, nothing that it needs would ask */
	bool sets_up_git;  /* it makes a repository, or changes one's settings */
	bool plain_install;
	bool sets_special; /* a variable that the shell or a program obeys */
};

struct planner {
	struct arena *arena;
	struct evaluation *eval;
	const struct answer *whole;
	line_parts parts;
	struct sketch *sketches;
	struct steps *steps;
};

/*
 * Reasons that may go away when the parts are judged apart. Any other reason of the whole line must
 * come up for some step too, or the line runs whole: that keeps every rule as strict as it was.
 */
static const char *const passing[] = {
	"otherwise",     "needs-git", "needs-network", "not-plain-install",
	"git-unchecked", "git-push",  "deletes",       "edits",
	"saved-answer",  "chat",      "needs-login",   "shares-login"};

static const char *const setting_up[] = {"init", "clone", "worktree", "remote", "config"};

uint32_t step_id(const struct step *step)
{
	return step->first->span.start + 1;
}

struct span step_span(const struct step *step)
{
	return (struct span){step->first->span.start, step->last->span.end};
}

static struct question question_about(const struct planner *planner, const char *setup,
                                      struct span span)
{
	const int length = (int)(span.end - span.start);
	const char *text = planner->whole->command + span.start;
	struct question question = *planner->eval->question;

	question.command = *setup ? arena_printf(planner->arena, "%s{ %.*s\n}", setup, length, text)
	                          : arena_strndup(planner->arena, text, (size_t)length);
	question.length = strlen(question.command);
	question.is_step = true;
	return question;
}

static const char *needs_text(struct arena *arena, const struct profile *profile, bool installs)
{
	struct buffer text = {.arena = arena};

	profile_add_json(&text, profile);
	buffer_add_text(&text, installs ? " install" : "");
	return buffer_text(&text);
}

/* Only the proof and its needs: the table may start git, or search the workspace. */
static struct sketch sketch_part(const struct planner *planner, const struct line_part *part,
                                 const char *setup)
{
	struct arena *arena = planner->arena;
	const struct evaluation *outer = planner->eval;
	const struct question question = question_about(planner, setup, part->span);
	struct proof_request request = *outer->request;
	struct sketch sketch = {.setup = setup, .fits = true};

	request.command = question.command;
	request.length = question.length;
	struct evaluation eval = {.arena = arena,
	                          .checker = outer->checker,
	                          .policy = outer->policy,
	                          .question = &question,
	                          .request = &request,
	                          .proof = prover_prove(arena, &request),
	                          .cwd = outer->cwd};
	sketch.sets = part->setter && !part->shares_more && step_runs_no_unknown_code(eval.proof);
	/* `export TOKEN` would copy a credential into the text of every later step. */
	VECTOR_EACH(name, part->names)
		sketch.sets &=
			!(variable_is_credential(*name) && variable_inherited(&request, *name));
	VECTOR_EACH(reason, eval.proof->reasons)
		sketch.sets_special |= reason->code == REASON_VARIABLE && !reason->by &&
		                       reason->span.start >= strlen(setup);
	if (sketch.sets || eval.proof->verdict != VERDICT_UNPROVEN)
		return sketch;
	const struct profile profile = profile_on_yes(&eval);
	const struct install *install = install_of(&eval);
	sketch.wide = install->attempted || !step_profile_is_usual(arena, eval.checker, &profile);
	sketch.fits = !needs_of(&eval)->reasons.count;
	VECTOR_EACH(each, eval.proof->invocations)
		sketch.sets_up_git |= sketch.wide && TEXT_IN(git_subcommand(*each), setting_up);
	sketch.plain_install = install->plain && eval.policy->commands.package_installs;
	sketch.needs = sketch.wide ? needs_text(arena, &profile, install->attempted) : "";
	return sketch;
}

static void sketch_parts(struct planner *planner)
{
	const char *setup = "";

	planner->sketches = ARENA_ARRAY(planner->arena, struct sketch, planner->parts.count);
	for (size_t i = 0; i < planner->parts.count; i++) {
		const struct span span = planner->parts.items[i].span;
		planner->sketches[i] = sketch_part(planner, &planner->parts.items[i], setup);
		if (planner->sketches[i].sets)
			setup = arena_printf(planner->arena, "%s%.*s && ", setup,
			                     (int)(span.end - span.start),
			                     planner->whole->command + span.start);
	}
}

static bool steps_would_help(const struct planner *planner)
{
	bool differ = false, all_fit = true, installs = false, runs_other_code = false,
	     sets_up_git = false;
	const char *first = NULL;

	for (size_t i = 0; i < planner->parts.count; i++) {
		const struct sketch *sketch = &planner->sketches[i];
		/* `git push && echo done` gains nothing: what is proven can't misuse a profile. */
		differ |= first && sketch->needs && !text_equal(first, sketch->needs);
		first = first ? first : sketch->needs;
		all_fit &= sketch->fits;
		installs |= sketch->plain_install;
		runs_other_code |= sketch->needs && !sketch->wide;
		sets_up_git |= sketch->sets_up_git && i + 1 < planner->parts.count;
	}
	/* After `git remote add`, a plan for `git push` is a guess, and would stop the line. */
	if (!first || (sets_up_git && !runs_other_code && !installs))
		return false;
	/* Even a proven neighbour could read a login. */
	const struct logins *logins = logins_of(planner->eval);
	return differ || installs || (logins->shared && logins->grants.count) ||
	       (all_fit && needs_of(planner->eval)->reasons.count);
}

/* A wide part is a step of its own, and so is a cd or assignment before one. The rest stay
 * together. */
static void cut_into_steps(const struct planner *planner)
{
	size_t tail = planner->parts.count;
	bool joins = false;

	while (tail && !planner->sketches[tail - 1].wide)
		tail--;
	for (size_t i = 0; i < planner->parts.count; i++) {
		const struct line_part *part = &planner->parts.items[i];
		const bool sets = planner->sketches[i].sets && i < tail;
		const bool alone = sets || planner->sketches[i].wide;
		if (joins && !alone)
			planner->steps->list.items[planner->steps->list.count - 1].last = part;
		else
			VECTOR_PUSH(planner->arena, planner->steps->list,
			            (struct step){.first = part, .last = part, .sets = sets});
		joins = !alone;
	}
}

static bool mentions(const char *text, const char *name)
{
	const size_t length = strlen(name);

	for (const char *at = text; (at = strstr(at, name)); at++)
		if ((at == text || !(isalnum((unsigned char)at[-1]) || at[-1] == '_')) &&
		    !(isalnum((unsigned char)at[length]) || at[length] == '_'))
			return true;
	return false;
}

/* Whether a later step might see a variable that ends with this step's shell. */
static bool is_missed(const struct planner *planner, const struct step *step, const char *name)
{
	VECTOR_EACH(part, planner->parts)
		if ((part > step->last && part->shares_more) ||
		    (part->setter == SETS_EXPORT &&
		     text_is_one_of(name, part->names.items, part->names.count)))
			return true;
	return variable_inherited(planner->eval->request, name) ||
	       mentions(planner->whole->command + step->last->span.end, name);
}

static bool leaves_state_behind(const struct planner *planner, const struct step *step)
{
	for (const struct line_part *part = step->first; part <= step->last && !step->sets;
	     part++) {
		if (part->shares_more || (part->setter && part->setter != SETS_ASSIGNMENT) ||
		    planner->sketches[part - planner->parts.items].sets_special)
			return true;
		VECTOR_EACH(name, part->names)
			if (is_missed(planner, step, *name))
				return true;
	}
	return false;
}

/* Each sandbox may have temporary folders of its own. */
static bool shares_temporary_files(const struct evaluation *eval)
{
	const char *text = eval->request->command;

	return mentions(text, "mktemp") || mentions(text, "TMPDIR") || strstr(text, "/dev/shm") ||
	       (!eval->policy->sandbox.filesystem.shared_temp && strstr(text, "/tmp"));
}

static bool judge_steps(const struct planner *planner)
{
	const struct steps *steps = planner->steps;

	for (size_t i = 0; i + 1 < steps->list.count; i++)
		if (leaves_state_behind(planner, &steps->list.items[i]))
			return false;
	VECTOR_EACH(step, steps->list) {
		const struct question question = question_about(
			planner, planner->sketches[step->first - planner->parts.items].setup,
			step_span(step));
		step->answer = checker_answer(planner->arena, planner->eval->checker, &question);
		step->profile = step->answer->profile;
		step->profile.command = NULL;
		if (step->answer->decision == DECISION_DENY)
			return false;
	}
	return true;
}

static bool asks_about(const struct step *step, const char *code)
{
	VECTOR_EACH(reason, step->answer->reasons)
		if (text_equal(reason->code, code))
			return step->answer->decision == DECISION_ASK;
	return false;
}

static bool steps_keep_every_concern(const struct steps *steps)
{
	VECTOR_EACH(reason, steps->whole->reasons) {
		bool kept = TEXT_IN(reason->code, passing) ||
		            step_reason_is_of_proof(steps->whole->proof, reason->code);
		VECTOR_EACH(step, steps->list)
			kept |= asks_about(step, reason->code);
		if (!kept)
			return false;
	}
	return true;
}

/* An earlier yes to the whole line counts for its steps, if they use just what it granted. */
static bool earlier_yes_serves(struct arena *arena, const struct steps *steps)
{
	struct profile all = {0};

	VECTOR_EACH(step, steps->list) {
		if (step->answer->decision == DECISION_ASK &&
		    !(step->answer->can_be_saved &&
		      profile_covers(&steps->whole->profile, &step->profile)))
			return false;
		profile_join(arena, &all, &step->profile);
	}
	return steps->whole->profile.filesystem == PROFILE_NONE
	               ? all.filesystem == PROFILE_NONE
	               : profile_covers(&all, &steps->whole->profile);
}

static void add_new_reason(struct arena *arena, decision_reasons *reasons,
                           struct decision_reason reason)
{
	VECTOR_EACH(each, *reasons)
		if (text_equal(each->message, reason.message))
			return;
	VECTOR_PUSH(arena, *reasons, reason);
}

/* Those with this code, or with NULL all of them. */
static void add_reasons_of_step(struct arena *arena, decision_reasons *reasons,
                                const struct step *step, const char *code)
{
	VECTOR_EACH(each, step->answer->reasons) {
		struct decision_reason reason = *each;
		reason.span = step_span(step);
		if (step->answer->decision == DECISION_ASK &&
		    (!code || text_equal(reason.code, code)) &&
		    !text_equal(reason.code, decision_row_name(ROW_OTHERWISE)))
			add_new_reason(arena, reasons, reason);
	}
}

/* The whole line's reasons come in the order of their weight, and a host shows only the first. */
static decision_reasons reasons_to_ask(struct arena *arena, const struct steps *steps)
{
	decision_reasons reasons = {0};

	VECTOR_PUSH(arena, reasons, steps->whole->reasons.items[0]);
	VECTOR_EACH(reason, steps->whole->reasons) {
		VECTOR_EACH(step, steps->list) {
			if (reason->span.start >= step_span(step).start &&
			    reason->span.start < step_span(step).end &&
			    asks_about(step, reason->code))
				add_new_reason(arena, &reasons, *reason);
			else if (text_equal(reason->code, "shares-login"))
				add_reasons_of_step(arena, &reasons, step, reason->code);
		}
	}
	VECTOR_EACH(step, steps->list)
		add_reasons_of_step(arena, &reasons, step, NULL);
	return reasons;
}

static const struct answer *answer_for_line(struct arena *arena, const struct steps *steps)
{
	struct answer *line = ARENA_NEW(arena, struct answer);
	bool asks = false;

	*line = *steps->whole;
	line->steps = steps;
	line->prefix_rule = NULL; /* it would be saved with the profile of all the steps */
	VECTOR_EACH(step, steps->list) {
		profile_join(arena, &line->profile, &step->profile);
		asks |= step->answer->decision == DECISION_ASK;
		line->can_be_saved &=
			step->answer->decision != DECISION_ASK || step->answer->can_be_saved;
	}
	if (line->decision != DECISION_ASK) {
		line->decision = DECISION_SANDBOX;
	} else if (asks) {
		line->reasons = reasons_to_ask(arena, steps);
	} else {
		line->decision = DECISION_SANDBOX;
		line->row = ROW_STEPS;
		line->reasons = (decision_reasons){0};
		VECTOR_PUSH(arena, line->reasons,
		            (struct decision_reason){
				    .code = decision_row_name(ROW_STEPS),
				    .message = "each of its steps starts without a question",
				    .span = {0, (uint32_t)line->length}});
	}
	return line;
}

/* Nearly every line stops here, before any further work. */
static bool may_gain_from_steps(struct evaluation *eval, const struct answer *whole)
{
	if (eval->question->is_step || eval->proof->simple || eval->proof->invocations.count < 2 ||
	    (whole->decision != DECISION_ASK && whole->row != ROW_SAVED_ANSWER &&
	     whole->row != ROW_CHAT) ||
	    eval->policy->proofs.simple_syntax)
		return false;
	return (!step_profile_is_usual(eval->arena, eval->checker, &whole->profile) ||
	        (eval->install && eval->install->attempted)) &&
	       checker_sandbox_works(eval->checker) && !shares_temporary_files(eval);
}

const struct steps *steps_plan(struct evaluation *eval, const struct answer *whole)
{
	if (eval->checker->roots.no_disk || !may_gain_from_steps(eval, whole))
		return NULL;
	struct arena *arena = eval->arena;
	struct steps *steps = ARENA_NEW(arena, struct steps);
	struct answer *kept = ARENA_NEW(arena, struct answer);
	struct planner planner = {.arena = arena,
	                          .eval = eval,
	                          .whole = whole,
	                          .parts = parts_of_line(arena, whole->command, whole->length),
	                          .steps = steps};

	*kept = *whole;
	steps->whole = kept;
	sketch_parts(&planner);
	if (!steps_would_help(&planner))
		return NULL;
	cut_into_steps(&planner);
	if (steps->list.count < 2 || !judge_steps(&planner) ||
	    !(whole->decision == DECISION_ASK ? steps_keep_every_concern(steps)
	                                      : earlier_yes_serves(arena, steps)))
		return NULL;
	if (eval->question->host) {
		struct host_limits *host = ARENA_NEW(arena, struct host_limits);
		*host = *eval->question->host;
		steps->host = host;
	}
	steps->line = answer_for_line(arena, steps);
	return steps;
}

const struct answer *steps_widen(struct arena *arena, const struct checker *checker,
                                 const struct answer *line, const struct widening *more,
                                 const char *why)
{
	struct steps *steps = ARENA_NEW(arena, struct steps);
	struct widening *kept = ARENA_NEW(arena, struct widening);
	struct answer *wider = ARENA_NEW(arena, struct answer);

	/* An agent that asks to leave the sandbox means the whole line. */
	if (!more->step) {
		const struct answer *whole =
			grants_widen(arena, checker, line->steps->whole, more, why);
		return whole || line->steps->whole->decision != DECISION_ASK ? whole
		                                                             : line->steps->whole;
	}
	*kept = *more;
	*wider = *line;
	*steps = (struct steps){
		.whole = line->steps->whole, .line = wider, .host = line->steps->host};
	wider->steps = steps;
	wider->reasons = (decision_reasons){0};
	VECTOR_EACH(each, line->steps->list) {
		struct step step = *each;
		const struct answer *own =
			step_id(each) == more->step
				? grants_widen(arena, checker, step.answer, more, why)
				: NULL;
		if (own) {
			step.more = kept;
			profile_join(arena, &step.profile, &own->profile);
			profile_join(arena, &wider->profile, &own->profile);
			VECTOR_PUSH(arena, wider->reasons, own->reasons.items[0]);
			wider->reasons.items[0].span = step_span(each);
		}
		VECTOR_PUSH(arena, steps->list, step);
	}
	if (!wider->reasons.count)
		return NULL;
	for (size_t i = 0; line->decision == DECISION_ASK && i < line->reasons.count; i++)
		VECTOR_PUSH(arena, wider->reasons, line->reasons.items[i]);
	wider->decision = DECISION_ASK;
	wider->row = ROW_RETRY;
	wider->commands_known = false; /* a saved answer couldn't say which step gets more */
	return wider;
}
