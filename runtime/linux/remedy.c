/* Why a machine gives no user namespaces, and the command that mends it. */
#include "runtime/linux/remedy.h"

#include "base/file.h"
#include "base/own_path.h"

#include <stdlib.h>
#include <unistd.h>

enum { SETTING_LIMIT = 1 << 14 };

/* It takes effect at once, and lasts. */
#define SYSCTL(setting)                                                                            \
	"run `echo " setting                                                                       \
	" | sudo tee -a /etc/sysctl.d/99-user-namespaces.conf | sudo sysctl -p -`"
#define UBUNTU_SETTING "/proc/sys/kernel/apparmor_restrict_unprivileged_userns"
#define LIFT_FOR_ALL SYSCTL("kernel.apparmor_restrict_unprivileged_userns=0")

static const char container_options[] =
	"start the container with `docker run --security-opt seccomp=unconfined --security-opt "
	"apparmor=unconfined --security-opt systempaths=unconfined`, which weakens the container's "
	"own walls";

/* The first row whose file holds the text applies, unless it has no remedy for this place. */
static const struct {
	const char *file, *text, *on_host, *in_container;
} obstacles[] = {
	{"/proc/sys/user/max_user_namespaces", "\n0\n", SYSCTL("user.max_user_namespaces=15000"),
         "on the container's host, " SYSCTL("user.max_user_namespaces=15000")},
	{"/proc/sys/kernel/unprivileged_userns_clone", "\n0\n",
         SYSCTL("kernel.unprivileged_userns_clone=1"),
         "on the container's host, " SYSCTL("kernel.unprivileged_userns_clone=1")},
	{"/proc/self/status", "\nSeccomp:\t2\n", NULL, container_options},
	{"/proc/self/attr/current", " (enforce)", NULL, container_options},
	{UBUNTU_SETTING, "\n1\n",
         "install polrun in /usr/local, where its AppArmor profile can apply, or lift Ubuntu's "
         "restriction for all programs: " LIFT_FOR_ALL,
         "on the container's host, " LIFT_FOR_ALL},
};

/* Where packaging/polrun.apparmor applies. */
static const struct {
	const char *program, *remedy;
} profiled[] = {
	{"/usr/bin/polrun", "run `sudo /usr/share/cmdcheck/apparmor-profile load`"},
	{"/usr/local/bin/polrun", "run `sudo /usr/local/share/cmdcheck/apparmor-profile load`"},
};

static bool is_in_container(void)
{
	return access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0 ||
	       getenv("KUBERNETES_SERVICE_HOST");
}

static bool file_holds(struct arena *arena, const char *file, const char *text)
{
	struct buffer content = {.arena = arena};

	buffer_add_char(&content, '\n');
	return file_read(file, SETTING_LIMIT, &content) == 0 && strstr(buffer_text(&content), text);
}

static const char *with_profile(struct arena *arena, const char *otherwise)
{
	const char *self = path_of_own_program(arena);

	for (size_t i = 0; self && i < COUNT_OF(profiled); i++)
		if (text_equal(self, profiled[i].program))
			return profiled[i].remedy;
	return otherwise;
}

const char *remedy_for_namespaces(struct arena *arena)
{
	const bool contained = is_in_container();

	for (size_t i = 0; i < COUNT_OF(obstacles); i++) {
		const char *remedy = contained ? obstacles[i].in_container : obstacles[i].on_host;

		if (remedy && file_holds(arena, obstacles[i].file, obstacles[i].text))
			return !contained && text_equal(obstacles[i].file, UBUNTU_SETTING)
			               ? with_profile(arena, remedy)
			               : remedy;
	}
	return contained
	               ? container_options
	               : "allow user namespaces and mounts in whatever confines this process, such "
	                 "as another sandbox, a container or a systemd unit";
}
