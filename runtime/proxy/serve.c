/* Reading the supervisor's instructions, then accepting connections until it is done or gone. */
#include "base/version.h"
#include "policy/rules/address.h"
#include "runtime/proxy/confine.h"
#include "runtime/proxy/proxy.h"
#include "runtime/proxy/registries.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/syscall.h>
#endif

enum {
	DESCRIPTORS_WANTED = 10240, /* the most that macOS grants */
	RETRY_MS = 10,
	FLUSH_MS = 50,
};

void proxy_report(struct proxy *proxy, const struct event *event)
{
	pthread_mutex_lock(&proxy->control_lock);
	socket_send_all(proxy->control, event, sizeof *event);
	pthread_mutex_unlock(&proxy->control_lock);
}

static void add_pattern(struct proxy *proxy, domain_rules *list, const struct wire_record *record)
{
	VECTOR_PUSH(&proxy->arena, *list,
	            (struct domain_rule){arena_strdup(&proxy->arena, record->text),
	                                 {.managed = record->number == WIRE_MANAGED_LAYER},
	                                 record->number == WIRE_USER_LAYER});
}

static bool apply(struct proxy *proxy, const struct wire_record *record)
{
	struct network_rules *rules = &proxy->rules;

	switch (record->kind) {
	case WIRE_END:
		break;
	case WIRE_VERSION:
		return text_equal(record->text, CMDCHECK_VERSION);
	case WIRE_PROXY:
	case WIRE_HOST_PORT:
	case WIRE_PUBLISHED:
		VECTOR_PUSH(&proxy->arena, proxy->entrances,
		            (struct entrance){record->kind, (uint16_t)record->number,
		                              record->descriptor, false});
		port_set_add(&proxy->fixed_ports, (uint16_t)record->number);
		break;
	case WIRE_NAMESPACE:
		proxy->namespace = record->descriptor;
		rules->allow_local_binding = record->number && record->descriptor >= 0;
		break;
	case WIRE_PORT_TABLE:
		if (record->number >= COUNT_OF(proxy->tables.files))
			return false;
		proxy->tables.files[record->number] = record->descriptor;
		break;
	case WIRE_QUESTIONS:
		proxy->asker.question_fd = record->descriptor;
		break;
	case WIRE_ANSWERS:
		asker_open(&proxy->asker, proxy->asker.question_fd, record->descriptor);
		break;
	case WIRE_MODE:
		rules->mode = (enum network_mode)record->number;
		break;
	case WIRE_CEILING:
		rules->ceiling = (enum network_mode)record->number;
		break;
	case WIRE_STRICT:
		rules->strict_allowlist = record->number;
		break;
	case WIRE_MANAGED_ONLY:
		rules->managed_domains_only = record->number;
		break;
	case WIRE_ALLOWED:
		add_pattern(proxy, &rules->allowed_domains, record);
		break;
	case WIRE_DENIED:
		add_pattern(proxy, &rules->denied_domains, record);
		break;
	case WIRE_REGISTRY:
		add_pattern(proxy, &rules->registries, record);
		break;
	case WIRE_MANAGER:
		if (record->number >= MANAGER_COUNT)
			return false;
		proxy->managers[record->number] = arena_strdup(&proxy->arena, record->text);
		break;
	default:
		return false;
	}
	return true;
}

static bool read_instructions(struct proxy *proxy)
{
	struct wire_record record;

	do {
		if (!wire_receive(proxy->control, &record) || !apply(proxy, &record))
			return false;
	} while (record.kind != WIRE_END);
	return true;
}

/* Returns how many connections the descriptors suffice for: two each, and half is kept spare. */
static int raise_descriptor_limit(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) < 0)
		return CONNECTION_LIMIT;
	limit.rlim_cur = limit.rlim_max < DESCRIPTORS_WANTED ? limit.rlim_max : DESCRIPTORS_WANTED;
	setrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_cur / 4 < CONNECTION_LIMIT ? (int)(limit.rlim_cur / 4) : CONNECTION_LIMIT;
}

static void accept_one(struct proxy *proxy, const struct entrance *entrance)
{
	int client = accept(entrance->descriptor, NULL, NULL);

	if (client >= 0) {
		fcntl(client, F_SETFD, FD_CLOEXEC);
		session_start(proxy, entrance, client);
	} else if (errno == EMFILE || errno == ENFILE) {
		poll(NULL, 0, RETRY_MS);
	}
}

/* In a chat, the supervisor accepts the connections. False once it is done or gone. */
static bool take_one(struct proxy *proxy)
{
	struct wire_record record;

	if (!wire_receive(proxy->control, &record))
		return false;
	if (record.descriptor >= 0)
		session_start(proxy,
		              &(struct entrance){record.kind, (uint16_t)record.number, -1, false},
		              record.descriptor);
	return true;
}

static void accept_until_stopped(struct proxy *proxy, int capacity)
{
	VECTOR(struct pollfd) waiting = {0};
	bool watches = proxy->rules.allow_local_binding;
	int64_t next_look = 0;

	for (;;) {
		/* Past the limit, connections wait in the kernel's queue. */
		bool full = proxy->connections >= capacity;

		if (watches && monotonic_ms() >= next_look) {
			publish_refresh(proxy);
			next_look = monotonic_ms() + PORT_WATCH_MS;
		}
		waiting.count = 0;
		VECTOR_PUSH(&proxy->arena, waiting,
		            (struct pollfd){proxy->control, full ? 0 : POLLIN, 0});
		VECTOR_EACH(entrance, proxy->entrances)
			VECTOR_PUSH(&proxy->arena, waiting,
			            (struct pollfd){full ? -1 : entrance->descriptor, POLLIN, 0});
		poll(waiting.items, (nfds_t)waiting.count,
		     full      ? RETRY_MS
		     : watches ? PORT_WATCH_MS
		               : -1);
		if (waiting.items[0].revents && !take_one(proxy))
			return;
		for (size_t i = 1; i < waiting.count; i++)
			if (waiting.items[i].revents)
				accept_one(proxy, &proxy->entrances.items[i - 1]);
	}
}

/* While a local company proxy is down, a command published on its port would get the password. */
static void reserve_port(struct proxy *proxy, const struct upstream *upstream)
{
	if (address_is_loopback(upstream->endpoint.host))
		port_set_add(&proxy->fixed_ports, upstream->endpoint.port);
}

static bool confine(struct proxy *proxy)
{
	const char *failed = proxy_confine();
	struct event event = {0};

	if (!failed)
		return true;
	event_set(&event, EVENT_PROXY, "polrun-proxy can't %s: %s", failed, strerror(errno));
	proxy_report(proxy, &event);
	return false;
}

int proxy_serve(struct proxy *proxy, int control)
{
	int capacity = raise_descriptor_limit();

#ifdef __linux__
	/* In a chat it may outlive polrun's caller, whose pipes must then see their end. */
	syscall(SYS_close_range, STDERR_FILENO + 1, ~0u, 0);
#endif
	proxy->control = control;
	proxy->tables = NO_PORT_TABLES;
	pthread_mutex_init(&proxy->control_lock, NULL);
	/* Out of the project, whose own settings must not choose the registries. */
	if (chdir("/") < 0 || !read_instructions(proxy))
		return 1;
	upstreams_from_environment(&proxy->arena, &proxy->upstreams);
	reserve_port(proxy, &proxy->upstreams.plain);
	reserve_port(proxy, &proxy->upstreams.tunnels);
	/* These two start processes, which the walls forbid. Neither reads the command's bytes. */
	registries_discover(&proxy->arena, proxy->managers, &proxy->rules.registries);
	inside_start(&proxy->inside, proxy->namespace);
	if (!confine(proxy))
		return 1;
	accept_until_stopped(proxy, capacity);

	/* A moment for the command's last bytes to leave, and for open questions to be reported. */
	asker_close(&proxy->asker);
	for (int waited = 0; waited < FLUSH_MS && proxy->connections > 0; waited++)
		poll(NULL, 0, 1);
	inside_stop(&proxy->inside);
	return 0;
}
