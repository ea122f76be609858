/*
 * The proxy parses what the command and remote servers send, outside the command's sandbox. If a
 * bug hands it over to them, they must still be unable to read the user's files, write any file or
 * start a program.
 */
#include "runtime/proxy/confine.h"

#include <stddef.h>

#ifdef __linux__

#include "policy/rules/bundle.h"
#include "runtime/linux/landlock_abi.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <linux/capability.h>
#include <linux/filter.h>
#include <linux/seccomp.h>

/* Compiled from filter.yaml. */
extern const struct filter proxy_filters[ARCH_COUNT];

enum { READ_FOLDER = FS_READ_FILE | FS_READ_DIR };

/*
 * The resolver's settings, its modules and their data. A rule holds on to an inode, and files such
 * as resolv.conf are replaced when the network changes, so these are whole folders.
 */
static const char *const readable_folders[] = {
	"/etc",           "/usr/etc",
	"/lib",           "/lib64",
	"/usr/lib",       "/usr/lib64",
	"/usr/local/lib", "/nix/store",
	"/gnu/store",     "/run/NetworkManager",
	"/run/connman",   "/run/resolvconf",
	"/run/netconfig", "/var/lib/libvirt/dnsmasq",
	"/proc/sys/net",  "/var/yp/binding",
};

/* Where the services that answer for names keep their sockets and files. */
static const char *const service_folders[] = {
	"/var/run/nscd",      "/run/systemd/resolve", "/run/systemd/machine", "/run/avahi-daemon",
	"/var/lib/sss/pipes", "/run/nslcd",           "/run/samba/winbindd",
};

/* These may be links to any place. */
static const char *const settings_files[] = {"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf",
                                             "/etc/host.conf", "/etc/gai.conf"};

/* A place that this machine lacks needs no rule, and a rule that fails opens nothing. */
static void grant(int ruleset, const char *path, uint64_t rights)
{
	const struct landlock_path_grant rule = {rights, open(path, O_PATH | O_CLOEXEC)};

	if (rule.place < 0)
		return;
	syscall(SYS_landlock_add_rule, ruleset, RULE_PATH, &rule, 0);
	close(rule.place);
}

/* A kernel without Landlock is no failure: the filter still stops writes and programs. */
static bool restrict_files(void)
{
	const long abi = syscall(SYS_landlock_create_ruleset, NULL, 0, ASK_VERSION);

	if (abi < 1)
		return true;
	const struct landlock_handled handled = landlock_handled_by((int)abi);
	const int ruleset = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0);

	if (ruleset < 0)
		return false;
	for (size_t i = 0; i < COUNT_OF(readable_folders); i++)
		grant(ruleset, readable_folders[i], READ_FOLDER);
	for (size_t i = 0; i < COUNT_OF(service_folders); i++)
		grant(ruleset, service_folders[i], (READ_FOLDER | FS_RESOLVE_UNIX) & handled.files);
	for (size_t i = 0; i < COUNT_OF(settings_files); i++)
		grant(ruleset, settings_files[i], FS_READ_FILE);
	return syscall(SYS_landlock_restrict_self, ruleset, 0) == 0 && close(ruleset) == 0;
}

/* Root keeps only the right to publish a port below 1024. */
static bool drop_capabilities(void)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3, 0};
	struct __user_cap_data_struct held[_LINUX_CAPABILITY_U32S_3] = {0};

	if (syscall(SYS_capget, &header, held) != 0)
		return false;
	const uint32_t low_ports = held[0].effective & CAP_TO_MASK(CAP_NET_BIND_SERVICE);
	const struct __user_cap_data_struct kept[_LINUX_CAPABILITY_U32S_3] = {
		{.effective = low_ports, .permitted = low_ports}};

	return syscall(SYS_capset, &header, kept) == 0;
}

const char *proxy_confine(void)
{
	const struct filter *filter = &proxy_filters[ARCH_NATIVE];
	const struct sock_fprog program = {(unsigned short)filter->count,
	                                   (void *)filter->instructions};

	if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0)
		return "set no_new_privs";
	if (!restrict_files())
		return "apply Landlock";
	if (!drop_capabilities())
		return "drop capabilities";
	if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0, &program) != 0)
		return "load its filter";
	return NULL;
}

#else

/* The proxy has no Seatbelt profile. */
const char *proxy_confine(void)
{
	return NULL;
}

#endif
