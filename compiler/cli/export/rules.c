/*
 * Fits the policy's rules to what a host can say. A restriction may only grow, and an allow rule
 * only shrink. Where a restriction is lost, the allow rules that could cover it go as well.
 */
#include "compiler/cli/export/exporter.h"
#include "compiler/cli/wrapper_names.h"

#include <ctype.h>

struct fitter {
	struct exporter *exporter;
	const struct export_host *host;
	VECTOR(struct exported_command) restrictions;
	string_list lost; /* patterns of restrictions that nothing stands for */
};

static void end_word(struct exported_command *command, struct buffer *word, bool *started)
{
	if (*started)
		VECTOR_PUSH(word->arena, command->words, buffer_text(word));
	*word = (struct buffer){.arena = word->arena};
	*started = false;
}

/* Quotes are read as the matcher reads them; see pattern_read(). */
static struct exported_command command_of(struct arena *arena, enum decision decision,
                                          const char *pattern)
{
	struct exported_command command = {decision, FORM_EXACT, pattern, .message = NULL};
	struct buffer word = {.arena = arena};
	bool started = false;
	char quote = 0;

	for (const char *at = pattern; *at; at++) {
		const bool fixed = command.form == FORM_EXACT;
		if (!quote && strchr(" \t\n", *at)) {
			started &= fixed;
			end_word(&command, &word, &started);
			continue;
		}
		if (*at == '*' && quote != '\'') {
			command.form = !fixed || started || at[1] ? FORM_GLOB
			               : at == pattern            ? FORM_EVERYTHING
			                                          : FORM_PREFIX;
			continue;
		}
		command.has_option |= !started && *at == '-';
		command.has_operator |= !quote && strchr("|&;<>", *at);
		started = true;
		if (quote ? *at == quote : strchr("'\"", *at) && strchr(at + 1, *at)) {
			quote = (char)(quote ? 0 : *at);
			continue;
		}
		at += *at == '\\' && at[1] && quote != '\'' && (!quote || strchr("\"\\$`*", at[1]));
		command.has_plain_star |= *at == '*';
		buffer_add_char(&word, *at);
	}
	started &= command.form == FORM_EXACT;
	end_word(&command, &word, &started);
	return command;
}

static struct exported_command as_prefix(struct arena *arena, struct exported_command command)
{
	struct buffer pattern = {.arena = arena};

	if (command.form == FORM_EXACT) {
		buffer_printf(&pattern, "%s *", command.pattern);
	} else {
		VECTOR_EACH(word, command.words)
			buffer_printf(&pattern, "%s ", *word);
		buffer_add_char(&pattern, '*');
	}
	command.form = FORM_PREFIX;
	command.pattern = buffer_text(&pattern);
	return command;
}

static bool is_printable(const char *text)
{
	while (*text && !iscntrl((unsigned char)*text))
		text++;
	return !*text;
}

static bool can_say(const struct export_host *host, const struct exported_command *command)
{
	return host->forms & command->form && is_printable(command->pattern) &&
	       (command->decision != DECISION_ASK || host->asks);
}

static void lose(struct fitter *fitter, const struct setting *cause, const char *pattern)
{
	export_remark(fitter->exporter, REMARK_LOOSER, cause, "%s has no such rule",
	              fitter->host->title);
	VECTOR_PUSH(fitter->exporter->arena, fitter->lost, pattern);
}

static void fit_restriction(struct fitter *fitter, const struct setting *cause,
                            struct exported_command command)
{
	struct exporter *exporter = fitter->exporter;
	struct exported_command wider = as_prefix(exporter->arena, command);

	if (can_say(fitter->host, &command)) {
		VECTOR_PUSH(exporter->arena, fitter->restrictions, command);
		if (!command.has_operator)
			return;
		export_remark(exporter, REMARK_LOOSER, cause,
		              "%s may try rules on one simple command at a time",
		              fitter->host->title);
		VECTOR_PUSH(exporter->arena, fitter->lost, command.pattern);
		return;
	}
	/* To deny all of `git` for the sake of `git * --force` would stop too much. */
	if (command.form == FORM_GLOB)
		wider.decision = DECISION_ASK;
	if (!command.words.count || (command.has_operator && command.form != FORM_GLOB) ||
	    !can_say(fitter->host, &wider)) {
		lose(fitter, cause, command.pattern);
		return;
	}
	const bool weaker = wider.decision != command.decision;
	export_remark(exporter, weaker ? REMARK_LOOSER : REMARK_STRICTER, cause,
	              "it becomes a rule that %s '%s'",
	              wider.decision == DECISION_ASK ? "asks about" : "denies", wider.pattern);
	VECTOR_PUSH(exporter->arena, fitter->restrictions, wider);
}

/* False only if no command's text can match both. */
static bool may_overlap(const char *left, const char *right)
{
	size_t at = 0;

	while (left[at] && left[at] != '*' && left[at] == right[at])
		at++;
	return left[at] == right[at] || strchr("*'\"\\", left[at] ? left[at] : ' ') ||
	       strchr("*'\"\\", right[at] ? right[at] : ' ') ||
	       (!left[at] && text_equal(right + at, " *")) ||
	       (!right[at] && text_equal(left + at, " *"));
}

static bool stays_in_sandbox(const struct policy *policy, const struct exported_command *command)
{
	VECTOR_EACH(excluded, policy->excluded_commands)
		if (text_equal(excluded->command, command->pattern) && !policy->commands.offline)
			return false;
	return policy->sandbox_enabled == SWITCH_ON || policy->commands.offline ||
	       policy->sandbox.filesystem.workspace_read_only;
}

static const char *why_not_allowed(const struct fitter *fitter,
                                   const struct exported_command *command)
{
	const struct policy *policy = fitter->exporter->policy;
	const struct export_host *host = fitter->host;

	if (policy->mode <= MODE_MANUAL || !policy->commands.automatic || !policy->commands.enabled)
		return "allow rules don't count under this policy";
	if (!host->has_sandbox && stays_in_sandbox(policy, command))
		return "the command would run outside the sandbox";
	if (!can_say(host, command) || command->has_plain_star || command->has_operator ||
	    strpbrk(command->pattern, host->wildcards))
		return "the host has no rule that allows just as much";
	if (command->form != FORM_EXACT && command->words.count &&
	    TEXT_IN(path_last_name(command->words.items[0]), wrapper_names))
		return "there it would also allow whatever this program starts";
	VECTOR_EACH(pattern, fitter->lost)
		if (may_overlap(*pattern, command->pattern))
			return "it could cover a restriction that is lost";
	return NULL;
}

/* Here `git push --force *` also catches `git push origin -f`. There that is left to other rules.
 */
static void remark_on_spellings(const struct fitter *fitter, const struct setting *setting,
                                const struct exported_command *allowed)
{
	VECTOR_EACH(command, fitter->restrictions) {
		const char *option = command->has_option ? strstr(command->pattern, " -") : NULL;
		if (!option || allowed->form == FORM_EXACT ||
		    !may_overlap(arena_printf(fitter->exporter->arena, "%.*s *",
		                              (int)(option - command->pattern), command->pattern),
		                 allowed->pattern))
			continue;
		export_remark(
			fitter->exporter, REMARK_LOOSER, setting,
			"there it also allows '%s' with the options in another order or spelling",
			command->pattern);
		return;
	}
}

static void fit_allowed(struct fitter *fitter, const struct setting *setting)
{
	struct exporter *exporter = fitter->exporter;
	const struct exported_command command =
		command_of(exporter->arena, DECISION_ALLOW, setting->rule.command);
	const char *why = why_not_allowed(fitter, &command);

	if (why) {
		export_remark(exporter, REMARK_STRICTER, setting, "left out, as %s", why);
		return;
	}
	remark_on_spellings(fitter, setting, &command);
	VECTOR_PUSH(exporter->arena, exporter->commands, command);
}

static void fit_path(struct exporter *exporter, const struct setting *setting,
                     enum decision decision)
{
	const struct export_host *host = exporter->host;
	const bool allows = decision == DECISION_ALLOW;

	if (!host->has_paths || (decision == DECISION_ASK && !host->asks) ||
	    (allows && !host->has_sandbox)) {
		export_remark(exporter, allows ? REMARK_STRICTER : REMARK_LOOSER, setting,
		              "this can't be written for %s", host->title);
		return;
	}
	if (!allows && !(host->has_sandbox && decision == DECISION_DENY &&
	                 exporter->policy->sandbox_enabled != SWITCH_OFF))
		export_remark(exporter, REMARK_LOOSER, setting,
		              "it holds for the file tools of %s, but not for every command",
		              host->title);
	VECTOR_PUSH(exporter->arena, exporter->paths,
	            (struct exported_path){decision, &setting->rule});
}

/* Some settings are a rule for every command. Only Claude Code's output can name a plan mode. */
static void fit_modes(struct fitter *fitter)
{
	struct exporter *exporter = fitter->exporter;
	const struct policy *policy = exporter->policy;
	const struct setting *mode = merged_value(policy->merged, KEY_MODE);
	const bool plans = policy->mode == MODE_PLAN || export_mode_ceiling(policy) == MODE_PLAN;
	struct exported_command everything = command_of(exporter->arena, DECISION_DENY, "*");

	if (!policy->commands.enabled) {
		fit_restriction(fitter, merged_value(policy->merged, KEY_COMMANDS_ENABLED),
		                everything);
	} else if (plans &&
	           (fitter->host != &export_claude || export_mode_ceiling(policy) == MODE_PLAN)) {
		if (can_say(fitter->host, &everything))
			export_remark(exporter, REMARK_STRICTER, mode,
			              "it becomes a denial of every command");
		fit_restriction(fitter, mode, everything);
	} else if (policy->mode == MODE_MANUAL) {
		everything.decision = DECISION_ASK;
		fit_restriction(fitter, mode, everything);
	}
	exporter->written[KEY_COMMANDS_ENABLED] = true;
	exporter->written[KEY_MODE] = !merged_hold(policy->merged, KEY_MODE);
}

static void fit_list(struct fitter *fitter, enum key_id key, enum decision decision)
{
	struct exporter *exporter = fitter->exporter;

	exporter->written[key] = true;
	VECTOR_EACH(entry, exporter->policy->merged->settings[key]) {
		const struct permission_rule *rule = &(*entry)->rule;
		if (rule->tool != TOOL_BASH) {
			fit_path(exporter, *entry, decision);
		} else if (decision == DECISION_ALLOW) {
			fit_allowed(fitter, *entry);
		} else {
			struct exported_command command =
				command_of(exporter->arena, decision, rule->command);
			command.message = rule->message;
			fit_restriction(fitter, *entry, command);
		}
	}
}

void export_rules(struct exporter *exporter)
{
	struct fitter fitter = {exporter, exporter->host, .lost = {0}};

	fit_modes(&fitter);
	fit_list(&fitter, KEY_ASK, DECISION_ASK);
	fit_list(&fitter, KEY_DENY, DECISION_DENY);
	fit_list(&fitter, KEY_ALLOW, DECISION_ALLOW);
	if (exporter->commands.count && exporter->policy->sandbox_enabled == SWITCH_UNSET &&
	    !exporter->host->has_sandbox)
		export_remark(exporter, REMARK_NOTE, NULL,
		              "%s runs what an allow rule covers outside any sandbox",
		              exporter->host->title);
	for (enum decision decision = DECISION_ASK; decision <= DECISION_DENY; decision++)
		VECTOR_EACH(command, fitter.restrictions)
			if (command->decision == decision)
				VECTOR_PUSH(exporter->arena, exporter->commands, *command);
}
