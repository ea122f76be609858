/* The handle is a sock_diag socket: asking it for listeners costs microseconds, unlike /proc. */
#include "runtime/network/namespace.h"

#include <errno.h>

bool port_set_has(const struct port_set *set, uint16_t port)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->ports[i] == port)
			return true;
	return false;
}

void port_set_add(struct port_set *set, uint16_t port)
{
	if (set->count < COUNT_OF(set->ports) && !port_set_has(set, port))
		set->ports[set->count++] = port;
}

void port_set_remove(struct port_set *set, uint16_t port)
{
	for (size_t i = 0; i < set->count; i++)
		if (set->ports[i] == port)
			set->ports[i] = set->ports[--set->count];
}

struct search {
	const struct port_set *ours;
	struct port_set *found;
};

static void add_unless_ours(uint16_t port, void *data)
{
	const struct search *search = data;

	if (!port_set_has(search->ours, port))
		port_set_add(search->found, port);
}

bool namespace_find_listeners(int handle, const struct port_tables *tables,
                              const struct port_set *ours, struct port_set *found)
{
	found->count = 0;
	return port_tables_read(tables, add_unless_ours, &(struct search){ours, found}) ||
	       namespace_listeners(handle, ours, found);
}

#ifdef __linux__

#include <net/if.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <sys/ioctl.h>

#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/nsfs.h>
#include <linux/sock_diag.h>
#include <linux/sockios.h>

int namespace_open(void)
{
	struct ifreq loopback = {.ifr_name = "lo", .ifr_flags = IFF_UP};
	int handle = socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG);

	/* On a kernel without sock_diag, the tables in /proc list the listeners. */
	if (handle < 0)
		handle = socket_open(AF_INET);
	if (handle >= 0 && ioctl(handle, SIOCSIFFLAGS, &loopback) < 0)
		descriptor_close(&handle);
	return handle;
}

static bool add_listeners(int handle, uint8_t family, const struct port_set *ours,
                          struct port_set *found)
{
	const struct {
		struct nlmsghdr header;
		struct inet_diag_req_v2 body;
	} request = {
		{sizeof request, SOCK_DIAG_BY_FAMILY, NLM_F_REQUEST | NLM_F_DUMP, 0, 0},
		{.sdiag_family = family,
	         .sdiag_protocol = IPPROTO_TCP,
	         .idiag_states = 1U << TCP_LISTEN},
	};
	struct nlmsghdr reply[512];

	if (!socket_send_all(handle, &request, sizeof request))
		return false;
	for (;;) {
		ssize_t left = recv(handle, reply, sizeof reply, 0);

		if (left <= 0)
			return false;
		for (struct nlmsghdr *part = reply; NLMSG_OK(part, left);
		     part = NLMSG_NEXT(part, left)) {
			const struct inet_diag_msg *listener = NLMSG_DATA(part);

			if (part->nlmsg_type != SOCK_DIAG_BY_FAMILY)
				return part->nlmsg_type == NLMSG_DONE;
			if (!port_set_has(ours, ntohs(listener->id.idiag_sport)))
				port_set_add(found, ntohs(listener->id.idiag_sport));
		}
	}
}

bool namespace_listeners(int handle, const struct port_set *ours, struct port_set *found)
{
	found->count = 0;
	if (!add_listeners(handle, AF_INET, ours, found))
		return false;
	add_listeners(handle, AF_INET6, ours, found); /* fails on a kernel without IPv6 */
	return true;
}

bool namespace_join(int handle)
{
	int network = ioctl(handle, SIOCGSKNS);
	int owner = network < 0 ? -1 : ioctl(network, NS_GET_USERNS);

	/* The owner gives the capability for the second step. Root may be in it already. */
	bool joined = owner >= 0 && (setns(owner, CLONE_NEWUSER) == 0 || errno == EINVAL) &&
	              setns(network, CLONE_NEWNET) == 0;

	descriptor_close(&owner);
	descriptor_close(&network);
	return joined;
}

#else

int namespace_open(void)
{
	errno = ENOSYS;
	return -1;
}

bool namespace_listeners(int handle, const struct port_set *ours, struct port_set *found)
{
	(void)handle, (void)ours, (void)found;
	errno = ENOSYS;
	return false;
}

bool namespace_join(int handle)
{
	(void)handle;
	errno = ENOSYS;
	return false;
}

#endif
