/* Asking the kernel what listens in the chat's network namespace. */
#include "runtime/linux/chat.h"
#include "runtime/network/namespace.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include <linux/filter.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/rtnetlink.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>

enum { KERNEL_MINOR_BITS = 20 };

static void strike_off(uint16_t port, void *wanted)
{
	if (*(uint16_t *)wanted == port)
		*(uint16_t *)wanted = 0;
}

static bool tables_have_port(uint16_t port)
{
	struct port_tables tables = port_tables_open("/proc/1/net");
	uint16_t wanted = port;

	port_tables_read(&tables, strike_off, &wanted);
	port_tables_close(&tables);
	return wanted != port;
}

bool listeners_have_port(int diag, uint16_t port)
{
	struct port_set found;

	if (!namespace_listeners(diag, &(struct port_set){0}, &found))
		return tables_have_port(port);
	return port_set_has(&found, port) ||
	       (found.count == COUNT_OF(found.ports) && tables_have_port(port));
}

/* The kernel gives 32 bits of the inode's number, and the device in its own encoding. */
static bool describes_file(struct nlmsghdr *part, const struct stat *file)
{
	struct rtattr *field = (void *)((struct unix_diag_msg *)NLMSG_DATA(part) + 1);
	long left = (long)part->nlmsg_len - (long)NLMSG_LENGTH(sizeof(struct unix_diag_msg));

	for (; RTA_OK(field, left); field = RTA_NEXT(field, left)) {
		const struct unix_diag_vfs *bound = RTA_DATA(field);
		if (field->rta_type == UNIX_DIAG_VFS)
			return bound->udiag_vfs_ino == file->st_ino &&
			       bound->udiag_vfs_dev == (major(file->st_dev) << KERNEL_MINOR_BITS |
			                                minor(file->st_dev));
	}
	return false;
}

ino_t listeners_socket_at(int diag, int file)
{
	const struct {
		struct nlmsghdr header;
		struct unix_diag_req body;
	} request = {
		{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
		{.sdiag_family = AF_UNIX,
	         .udiag_states = 1 << TCP_LISTEN | 1 << TCP_CLOSE, /* the second for datagrams */
	         .udiag_show = UDIAG_SHOW_VFS},
	};
	struct nlmsghdr reply[512];
	struct stat status;
	ino_t found = 0;

	if (fstat(file, &status) != 0 || !S_ISSOCK(status.st_mode) ||
	    !socket_send_all(diag, &request, sizeof request))
		return 0;
	for (ssize_t left; (left = recv(diag, reply, sizeof reply, 0)) > 0;)
		for (struct nlmsghdr *part = reply; NLMSG_OK(part, left);
		     part = NLMSG_NEXT(part, left)) {
			if (part->nlmsg_type != SOCK_DIAG_BY_FAMILY)
				return found;
			const struct unix_diag_msg *socket = NLMSG_DATA(part);
			if (describes_file(part, &status))
				found = socket->udiag_ino;
		}
	return 0;
}

int listeners_watch_closing(void)
{
	/* The kernel announces the end of every TCP socket. A listener's has no peer. */
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_H | BPF_ABS,
	                 NLMSG_HDRLEN + offsetof(struct inet_diag_msg, id.idiag_dport)),
		BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, 0, 0, 1),
		BPF_STMT(BPF_RET | BPF_K, NLMSG_HDRLEN),
		BPF_STMT(BPF_RET | BPF_K, 0),
	};
	const int groups[] = {SKNLGRP_INET_TCP_DESTROY, SKNLGRP_INET6_TCP_DESTROY};
	int watch =
		socket(AF_NETLINK, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);
	struct port_set found;

	/* Joining succeeds even without tcp_diag, so a query has to show that it is there. */
	if (!namespace_listeners(watch, &(struct port_set){0}, &found) ||
	    setsockopt(watch, SOL_SOCKET, SO_ATTACH_FILTER,
	               &(struct sock_fprog){COUNT_OF(code), code}, sizeof(struct sock_fprog)) != 0)
		descriptor_close(&watch);
	for (size_t i = 0; i < COUNT_OF(groups); i++)
		if (setsockopt(watch, SOL_NETLINK, NETLINK_ADD_MEMBERSHIP, &groups[i],
		               sizeof *groups) != 0)
			descriptor_close(&watch);
	return watch;
}
