/* Everything that is worked out before a process is started. */
#include "policy/rules/chat_places.h"
#include "runtime/plan/caches.h"
#include "runtime/plan/grants.h"
#include "runtime/plan/jvm.h"
#include "runtime/plan/masks.h"
#include "runtime/platform.h"
#include "runtime/supervise/git_lock.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

/* Through a folder's descriptor, openat() would reach the host's tree with no wall in it. */
static const char *check_descriptors(const struct launch *launch)
{
	const size_t kept = launch->options.kept_descriptors.count;
	struct stat status;

	for (size_t i = 0; i < kept + 3; i++) {
		const int descriptor =
			i < kept ? launch->options.kept_descriptors.items[i] : (int)(i - kept);
		if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode))
			return arena_printf(
				launch->arena,
				"descriptor %d is a folder, which would lead outside the sandbox",
				descriptor);
		if (i < kept) /* for the command alone, not for the proxy */
			fcntl(descriptor, F_SETFD, FD_CLOEXEC);
	}
	return NULL;
}

/* ssh runs the proxy's program inside, even where HOME is hidden. */
static void keep_proxy_readable(struct launch *launch)
{
	struct plan *plan = &launch->plan;
	const struct trail trail = plan_follow(plan, "/", launch->proxy_program);

	if (trail.kind != PLACE_FILE || plan_distrusts(plan, &trail) ||
	    access_to_read(&plan->rules, plan->roots, trail.path).outcome == ACCESS_GRANTED)
		return;
	plan_add_rule(plan, &plan->rules.allow_read, trail.path);
	plan_grant(plan, &trail, VIEW_JUDGED);
}

static bool proxy_is_exposed(struct launch *launch)
{
	if (!launch->proxy_program || launch->options.action != ACTION_RUN)
		return false;
	const struct trail trail = plan_follow(&launch->plan, "/", launch->proxy_program);
	return !trail.path || plan_distrusts(&launch->plan, &trail) ||
	       plan_view(&launch->plan, trail.path) == VIEW_WRITABLE;
}

/* Other chats' temp folders are hidden. Like a private one, this chat's has no protected names. */
static void mark_chat_temp(struct plan *plan)
{
	const char *own = plan->roots->chat_temp;
	const char *parent = own ? path_parent(plan->arena, own)
	                         : chat_temp_parent(plan->arena, plan->roots->state);

	if (!plan->rules.disabled && plan_follow(plan, "/", parent).kind == PLACE_FOLDER)
		plan_mark(plan, (struct step){.path = parent, .view = VIEW_EMPTY});
	if (own)
		plan_mark(plan, (struct step){.path = own, .view = VIEW_WRITABLE, .grant = true});
}

static const char *prepare_chat(struct launch *launch)
{
	struct options *options = &launch->options;

	if (options->action != ACTION_RUN || !chat_is_wanted(&launch->bundle.rules))
		options->chat = NULL;
	if (!options->chat)
		return NULL;
	launch->roots.chat_temp = chat_temp(launch->arena, options->chat);
	return chat_make_folders(launch->arena, options->chat);
}

void launch_finish_plan(struct launch *launch)
{
	struct plan *plan = &launch->plan;

	/* The marks are copied, because they are sorted in place. */
	*plan = launch->before_caches;
	plan->marks = (step_list){0};
	VECTOR_EACH(mark, launch->before_caches.marks)
		plan_mark(plan, *mark);
	if (launch->options.action == ACTION_RUN)
		plan_mark_caches(plan, launch->unlayered_caches);
	launch->jvms_find_proxy =
		launch->jvm_proxy_port && plan_point_jvms_at_proxy(plan, launch->jvm_proxy_port);
	plan_finish(plan);
}

static const char *make_plan(struct launch *launch)
{
	struct plan *plan = &launch->plan;

	*plan = (struct plan){.arena = launch->arena,
	                      .roots = &launch->roots,
	                      .rules = launch->bundle.rules.filesystem,
	                      .secret_files = {.arena = launch->arena, .roots = &launch->roots},
	                      .read_only = launch->options.read_only,
	                      .git_config_copy = launch->options.git_config_copy,
	                      .git_rebase = launch->options.git_rebase,
	                      .offline = launch->bundle.rules.network.mode == NETWORK_OFF};
	const char *problem = plan_mark_grants(plan, &launch->options.grants);
	if (problem)
		return problem;
	plan_mark_policy(plan);
	if (!launch->options.no_sockets)
		launch->proxy_program = network_program(launch->arena);
	if (!plan->offline)
		keep_proxy_readable(launch);
	if (launch->options.bundle) {
		/* The next launch obeys this file, wherever it lies. */
		const struct trail bundle =
			plan_follow(plan, launch->folder, launch->options.bundle);
		if (bundle.kind == PLACE_FILE) {
			plan_add_rule(plan, &plan->rules.deny_write, bundle.path);
			plan_guard(plan, &bundle);
		}
	}
	if (launch->options.action == ACTION_RUN) {
		if ((problem = plan_mark_findings(plan, &launch->options.search)))
			return problem;
		plan_mark_masks(plan, &launch->options.masks);
		mark_chat_temp(plan);
	}
	platform_mark_places(launch);
	launch->before_caches = *plan;
	launch_finish_plan(launch);
	return NULL;
}

/* A limit that the policy sets is a wall, and refuses commands where it can't be held. */
static void set_default_limit_apart(struct launch *launch)
{
	struct resource_limits *limits = &launch->bundle.rules.limits;

	launch->caps_processes = limits->processes == DEFAULT_PROCESS_LIMIT;
	if (launch->caps_processes)
		limits->processes = 0;
}

/* Nothing that a command can change, such as a workspace or a stale bundle, has a say in this. */
static const char *prepare_machine_probe(struct launch *launch)
{
	const char *problem = path_roots_find(launch->arena, NULL, "/", &launch->roots);

	launch->folder = "/";
	if (!problem)
		problem = bundle_decode_built_in(launch->arena, default_bundle, default_bundle_size,
		                                 &launch->bundle);
	launch->bundle.rules.allow_degraded = true;
	set_default_limit_apart(launch);
	return problem ? problem : make_plan(launch);
}

const char *launch_prepare(struct launch *launch)
{
	struct arena *arena = launch->arena;
	char folder[PATH_MAX];

	if (launch->options.action == ACTION_MACHINE_PROBE)
		return prepare_machine_probe(launch);
	if (!getcwd(folder, sizeof folder))
		return arena_printf(arena, "the current folder: %s", strerror(errno));
	launch->folder = arena_strdup(arena, folder);
	if (launch->options.command.count)
		launch->program_name = text_visible(arena, launch->options.command.items[0]);
	const char *problem = check_descriptors(launch);
	if (!problem)
		problem = path_roots_find(arena, launch->options.workspace, launch->folder,
		                          &launch->roots);
	if (!problem)
		problem =
			bundle_open(arena, launch->options.bundle, &launch->roots, &launch->bundle);
	if (!problem)
		problem = options_apply(arena, &launch->options, &launch->bundle);
	if (!problem)
		problem = prepare_chat(launch);
	set_default_limit_apart(launch);
	if (!problem)
		problem = make_plan(launch);
	return problem ? problem : git_lock_take(launch);
}

const char *launch_connect(struct launch *launch, const char *temp, bool own_network)
{
	const struct sandbox_rules *rules = &launch->bundle.rules;
	struct network_options *options = ARENA_NEW(launch->arena, struct network_options);

	*options = (struct network_options){
		.rules = &rules->network,
		.mode = rules->network.mode,
		.own_namespace = own_network,
		.in_chat = launch->options.chat,
		.shared = launch->shares_network,
		.question_fd = launch->options.question_fd,
		.answer_fd = launch->options.answer_fd,
		.roots = &launch->roots,
		.filesystem = rules->filesystem.disabled ? &rules->filesystem : &launch->plan.rules,
		.program = launch->proxy_program,
		.program_is_exposed = proxy_is_exposed(launch)};
	VECTOR_EACH(port, launch->options.publish)
		VECTOR_PUSH(launch->arena, options->publish, *port);
	if (launch->network)
		network_stop(launch->network);
	launch->network = NULL;
	const char *problem = network_prepare(launch->arena, options, &launch->network);
	if (problem)
		return problem;
	/* A file can stand in for another only where there are mounts. */
	const uint16_t port = own_network ? network_proxy_port(launch->network) : 0;
	if (port != launch->jvm_proxy_port) {
		launch->jvm_proxy_port = port;
		launch_finish_plan(launch);
	}
	launch->environment = launch_environment(launch, temp);
	return NULL;
}
