/* Ports of the sandbox, offered on the host's 127.0.0.1 and nowhere else. */
#include "runtime/proxy/confine.h"
#include "runtime/proxy/proxy.h"

#include <errno.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* A process can't come back from a user namespace, so a child goes there and does only this. */
static _Noreturn void make_sockets(int namespace, int channel)
{
	struct wire_record request;

	if (!namespace_join(namespace) || proxy_confine())
		_exit(1);
	while (wire_receive(channel, &request)) {
		int made = socket_open((int)request.number);

		wire_send(channel, WIRE_PUBLISHED, 0, NULL, made);
		descriptor_close(&made);
	}
	_exit(0);
}

void inside_start(struct inside *inside, int namespace)
{
	int pair[2];

	pthread_mutex_init(&inside->lock, NULL);
	inside->channel = -1;
	if (namespace < 0 || !socket_pair(pair))
		return;
	inside->process = fork();
	if (inside->process == 0) {
		close(pair[0]);
		make_sockets(namespace, pair[1]);
	}
	close(pair[1]);
	inside->channel = pair[0];
}

int inside_socket(struct inside *inside, int family)
{
	struct wire_record reply;

	pthread_mutex_lock(&inside->lock);

	bool made = wire_send(inside->channel, WIRE_PUBLISHED, (uint32_t)family, NULL, -1) &&
	            wire_receive(inside->channel, &reply);

	pthread_mutex_unlock(&inside->lock);
	return made ? reply.descriptor : -1;
}

void inside_stop(struct inside *inside)
{
	if (inside->process <= 0)
		return;
	shutdown(inside->channel, SHUT_RDWR);
	waitpid(inside->process, NULL, 0);
}

/* A port that is taken is tried again at each look, but reported only at the first. */
static void open_entrance(struct proxy *proxy, struct entrance *entrance, bool first)
{
	struct event event = {EVENT_PUBLISHED, {"127.0.0.1", entrance->port}, ""};

	entrance->descriptor = socket_listen_loopback(AF_INET, &entrance->port);
	if (entrance->descriptor < 0)
		event_set(&event, EVENT_UNPUBLISHED, "%s", strerror(errno));
	if (entrance->descriptor >= 0 || first)
		proxy_report(proxy, &event);
}

void publish_refresh(struct proxy *proxy)
{
	struct port_set listening, known = {0};
	size_t kept = 0;

	if (!namespace_find_listeners(proxy->namespace, &proxy->tables, &proxy->fixed_ports,
	                              &listening))
		return;
	VECTOR_EACH(entrance, proxy->entrances) {
		if (entrance->automatic && !port_set_has(&listening, entrance->port)) {
			descriptor_close(&entrance->descriptor);
			continue;
		}
		if (entrance->automatic)
			port_set_add(&known, entrance->port);
		if (entrance->automatic && entrance->descriptor < 0)
			open_entrance(proxy, entrance, false);
		proxy->entrances.items[kept++] = *entrance;
	}
	proxy->entrances.count = kept;
	for (size_t i = 0; i < listening.count && known.count < PORT_LIMIT; i++) {
		struct entrance entrance = {WIRE_PUBLISHED, listening.ports[i], -1, true};

		if (port_set_has(&known, entrance.port))
			continue;
		port_set_add(&known, entrance.port);
		open_entrance(proxy, &entrance, true);
		VECTOR_PUSH(&proxy->arena, proxy->entrances, entrance);
	}
}
