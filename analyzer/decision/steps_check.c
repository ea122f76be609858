/*
 * A step's later answer against its plan. Earlier steps may have run anything, and may have planted
 * a program, a setting or a link for this one. A step that still starts unasked gains nothing over
 * the same text sent as a command. One that got a yes must still be what the person was shown.
 */
#include "analyzer/decision/saved/store.h"
#include "analyzer/decision/steps.h"
#include "base/sha256.h"

/* They come and go with the files, and say nothing new about what a step is. */
static const char *const immaterial[] = {"otherwise", "edits", "after-unknown-code",
                                         "unnamed-secret", "long-walk"};

/* A yes to one program, setting, secret or rule is no yes to another of its kind. */
static const char *const particular[] = {
	"runs-code",  "git-config", "not-plain-install", "secret",      "copies-secret",
	"git-secret", "ask-rule",   "deny-rule",         "needs-mount", "shares-login"};

static const char any_address[] = "connect";

struct concern {
	const char *key, *message;
};

typedef VECTOR(struct concern) concern_list;

static struct profile usual_profile(struct arena *arena, const struct checker *checker)
{
	const struct sandbox_rules *rules = &checker->policy->sandbox;
	const grant_list lasting = saved_grants(arena, checker->saved);
	struct profile profile = {.filesystem = PROFILE_WORKSPACE,
	                          .network = rules->network.mode,
	                          .git_commits = rules->filesystem.git_commits};

	VECTOR_EACH(grant, lasting)
		grants_add_to_profile(arena, &profile, *grant);
	return profile;
}

bool step_profile_is_usual(struct arena *arena, const struct checker *checker,
                           const struct profile *profile)
{
	struct profile usual = usual_profile(arena, checker);

	usual.masks.partial = true; /* that is a matter of the workspace, not of one part */
	return profile_covers(&usual, profile);
}

bool step_runs_no_unknown_code(const struct proof *proof)
{
	static const char *const setters[] = {"cd", "export", "unset"};

	VECTOR_EACH(reason, proof->reasons) {
		const bool by_shell = !reason->by || (reason->by->name && !reason->by->foreign &&
		                                      TEXT_IN(reason->by->name, setters));
		if (!by_shell ||
		    (reason->code != REASON_VARIABLE && reason->code != REASON_AFTER_CODE))
			return false;
	}
	return proof->complete;
}

static void add_reason(struct arena *arena, concern_list *concerns, const char *code,
                       const char *message)
{
	if (!TEXT_IN(code, immaterial))
		VECTOR_PUSH(arena, *concerns,
		            (struct concern){TEXT_IN(code, particular)
		                                     ? arena_printf(arena, "%s %s", code, message)
		                                     : code,
		                             message});
}

bool step_reason_is_of_proof(const struct proof *proof, const char *code)
{
	VECTOR_EACH(reason, proof->reasons)
		if (reason->code != REASON_SECRET && text_equal(reason_name(reason->code), code))
			return true;
	return false;
}

/* A warning may repeat what a push sends, which a commit in an earlier step changes. */
static const char *without_push(struct arena *arena, const struct answer *answer,
                                const char *message)
{
	VECTOR_EACH(reason, answer->reasons) {
		const char *tail = arena_printf(arena, "; %s", reason->message);
		if (text_equal(reason->code, "git-push") && text_ends_with(message, tail))
			return arena_strndup(arena, message, strlen(message) - strlen(tail));
	}
	return message;
}

/* With the usual profile it doesn't matter which code runs. Without a sandbox, every path does. */
static concern_list concerns_of(struct arena *arena, const struct answer *answer, bool wide,
                                bool outside)
{
	const struct proof *proof = answer->proof;
	concern_list concerns = {0};

	VECTOR_EACH(reason, proof->reasons)
		if (wide)
			add_reason(arena, &concerns, reason_name(reason->code), reason->message);
	VECTOR_EACH(reason, answer->reasons)
		if (!step_reason_is_of_proof(proof, reason->code))
			add_reason(arena, &concerns, reason->code,
			           without_push(arena, answer, reason->message));
	VECTOR_EACH(effect, proof->effects) {
		const char *kind = effect_name(effect->kind);
		if (effect->kind == EFFECT_CONNECT && !effect->path)
			VECTOR_PUSH(arena, concerns,
			            (struct concern){
					    any_address,
					    "it would connect to an address that isn't known"});
		else if (effect->kind == EFFECT_CONNECT)
			VECTOR_PUSH(arena, concerns,
			            (struct concern){
					    arena_printf(arena, "%s %s", any_address, effect->path),
					    arena_printf(arena, "it would connect to %s",
			                                 url_without_login(arena, effect->path))});
		else if (outside && effect->path && effect->kind != EFFECT_INSPECT &&
		         effect->access.outcome != ACCESS_GRANTED)
			VECTOR_PUSH(
				arena, concerns,
				(struct concern){
					arena_printf(arena, "%s %s",
			                             effect->kind < EFFECT_CREATE ? "read"
			                                                          : "change",
			                             effect->path),
					arena_printf(arena, "it would %s %s", kind, effect->path)});
	}
	return concerns;
}

static bool was_shown(const concern_list *shown, const char *key)
{
	VECTOR_EACH(each, *shown)
		if (text_equal(each->key, key) ||
		    (each->key == any_address && text_starts_with(key, any_address)))
			return true;
	return false;
}

static const char *new_concern(struct arena *arena, const struct checker *checker,
                               const struct step *step, const struct answer *later)
{
	const concern_list shown = concerns_of(arena, step->answer, true, true);
	const concern_list now =
		concerns_of(arena, later, !step_profile_is_usual(arena, checker, &later->profile),
	                    later->profile.filesystem == PROFILE_NONE);

	VECTOR_EACH(concern, now)
		if (!was_shown(&shown, concern->key))
			return text_visible(arena, concern->message);
	return NULL;
}

const char *step_objection(struct arena *arena, const struct checker *checker,
                           const struct step *step, const struct answer *later)
{
	struct profile granted = usual_profile(arena, checker);
	const bool asks = later->decision == DECISION_ASK;

	if (later->decision == DECISION_DENY)
		return arena_printf(arena, "it is now denied: %s", answer_summary(arena, later));
	if (asks && step->answer->decision != DECISION_ASK)
		return arena_printf(arena, "it now needs a yes: %s", answer_summary(arena, later));
	const char *concern = asks ? new_concern(arena, checker, step, later) : NULL;
	if (concern)
		return arena_printf(arena, "the yes didn't cover this: %s", concern);
	if (step->sets && !step_runs_no_unknown_code(later->proof))
		return "it is no longer proven, and later steps rely on it";
	profile_join(arena, &granted, &step->profile);
	/* What a proven step is granted, such as a secret for git to compare, it can't misuse. */
	if (later->row == ROW_PROVEN)
		profile_join(arena, &granted, &later->profile);
	if (!profile_covers(&granted, &later->profile))
		return arena_printf(arena, "it now needs more than was granted: %s",
		                    profile_text(arena, &later->profile));
	return NULL;
}

const char *steps_digest(struct arena *arena, const struct steps *steps)
{
	struct buffer text = {.arena = arena};

	if (!steps)
		return "";
	VECTOR_EACH(step, steps->list) {
		const bool asks = step->answer->decision == DECISION_ASK;
		struct profile profile = step->profile;
		/* The files decide these, and another command may have run since the hook did. */
		profile.masks = (struct profile_masks){.partial = profile.masks.partial};
		if (profile.filesystem == PROFILE_READ_ONLY)
			profile.filesystem = PROFILE_WORKSPACE;
		buffer_printf(&text, "%u %d ", step_id(step), asks);
		profile_add_json(&text, &profile);
		const concern_list concerns =
			asks ? concerns_of(arena, step->answer, true, true) : (concern_list){0};
		VECTOR_EACH(concern, concerns)
			buffer_add(&text, concern->key, strlen(concern->key) + 1);
	}
	return digest_hex(arena, sha256(text.bytes, text.length));
}
