/* cd and pwd. */
#include "analyzer/prover/builtins.h"
#include "analyzer/prover/touch.h"
#include "analyzer/prover/variables.h"

/* Reads -L and -P; returns how many words they are. */
static size_t read_options(struct call *call, bool *physical)
{
	const struct argument *words = builtin_words(call);
	size_t at = 0;

	for (; at < builtin_word_count(call) && words[at].text && words[at].text[0] == '-' &&
	       words[at].text[1];
	     at++) {
		if (text_equal(words[at].text, "--"))
			return at + 1;
		*physical |= text_equal(words[at].text, "-P");
		if (at || (!*physical && !text_equal(words[at].text, "-L")))
			builtin_refuse_word(call, &words[at]);
	}
	return at;
}

static void arrive(struct call *call, const char *cwd, const char *pwd)
{
	worlds_add(call->arena, &call->flow->succeeded,
	           world_in_folder(call->arena, call->world, cwd, pwd));
}

static void enter(struct call *call, const struct touch *touch, const struct resolution *found,
                  const char *pwd, const struct resolution *entered)
{
	if (found->problem || !found->places.count)
		arrive(call, NULL, NULL);
	VECTOR_EACH(place, found->places) {
		bool is_new = true;
		VECTOR_EACH(known, entered->places)
			is_new &= !text_equal(known->path, place->path);
		if (!is_new)
			continue;
		touch_judge(touch, found, place);
		/* A name such as /dev/fd or /proc/self is not the folder that it stands for. */
		if (place->entry.kinds & KIND_SPECIAL) {
			call_unproven(call, touch->span, REASON_VALUE, "%s is no ordinary folder",
			              touch->written);
			arrive(call, NULL, NULL);
		} else {
			arrive(call, place->path, pwd ? pwd : place->path);
		}
	}
}

/* The shell first cancels each .. against the name before it, and only then asks the kernel. */
static void change_folder(struct call *call, const char *folder, struct span span, bool physical)
{
	const struct touch touch = {call, folder, span, EFFECT_INSPECT, 0, false, NULL};
	const char *pwd = call->world->pwd;
	struct resolution logical = {0};

	if (!physical && (pwd || *folder == '/')) {
		struct touch by_text = touch;
		by_text.written = path_clean(call->arena, pwd ? pwd : "/", folder);
		logical = touch_resolve(&by_text);
		enter(call, &touch, &logical, by_text.written, &(struct resolution){0});
	}
	const struct resolution found = touch_resolve(&touch);
	enter(call, &touch, &found, NULL, &logical);
}

static bool is_searched_for(const struct call *call, const char *folder)
{
	const char *search_path;

	if (*folder == '/' || path_name_is_dots(folder) || text_starts_with(folder, "./") ||
	    text_starts_with(folder, "../"))
		return false;
	return !call_variable(call, "CDPATH", &search_path) ||
	       (search_path && *search_path && !text_equal(search_path, "."));
}

/* The shell puts $PWD before a relative path, even if that now leads somewhere else. */
static bool starts_astray(const struct call *call, const char *folder)
{
	struct tree *tree = &call->prover->tree;
	const struct world *world = call->world;

	return *folder != '/' && world->cwd && tree->revision &&
	       resolve_leads_to(tree, world->pwd, world->cwd) != TRUTH_YES;
}

void builtin_cd(struct call *call)
{
	bool physical = false;
	const size_t options = read_options(call, &physical),
		     count = builtin_word_count(call) - options;
	const struct argument target =
		count ? builtin_words(call)[options]
		      : variable_home(call->prover, call->world, call->invocation->span);
	const string_list folders = touch_texts(call, &target, EFFECT_INSPECT);
	bool known = folders.count > 0;
	const char *search_path;

	builtin_is_silent(call);
	/* It prints a folder that it finds through CDPATH. */
	if (!call_variable(call, "CDPATH", &search_path) || search_path)
		call->output = (struct stream){0};
	call->steered = true;
	worlds_add(call->arena, &call->flow->failed, call->world);
	VECTOR_EACH(folder, folders) {
		/* -, +1 and a second word stand for other folders; no word at all is HOME. */
		if (count > 1 || strchr("-+", **folder) || text_starts_with(*folder, "//") ||
		    is_searched_for(call, *folder) || starts_astray(call, *folder))
			known = false;
		else
			change_folder(call, *folder, target.span, physical);
	}
	if (target.many)
		known = false;
	if (known)
		return;
	if (folders.count)
		call_unproven(call, target.span, REASON_VALUE,
		              "where this cd leads isn't known until the command runs");
	call->output = (struct stream){0};
	arrive(call, NULL, NULL);
}

void builtin_pwd(struct call *call)
{
	bool physical = false;
	const size_t options = read_options(call, &physical);
	const struct world *world = call->world;

	call->ignores_input = true;
	if (options < builtin_word_count(call))
		builtin_refuse_word(call, &builtin_words(call)[options]);
	if (physical && call->prover->shell == SHELL_ZSH)
		call_unproven(call, call->invocation->span, REASON_OUTSIDE,
		              "for pwd -P, zsh lists each folder above this one");
	/* If the spelling holds a link, the command may have changed that link since. */
	if (!world->cwd || tree_is_moved(&call->prover->tree, world->cwd) ||
	    (tree_entry(&call->prover->tree, world->cwd).kinds & KIND_ABSENT) ||
	    (call->prover->tree.revision && !text_equal(world->cwd, world->pwd)))
		return;
	call->output =
		stream_from(arena_printf(call->arena, "%s\n", physical ? world->cwd : world->pwd));
}
