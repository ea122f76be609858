/* On disk, a ticket is a run of NUL-terminated `key=value` fields between a version and an end. */
#include "cmdcheck/session/ticket.h"

#include "analyzer/decision/child.h"
#include "analyzer/decision/git/key_text.h"
#include "analyzer/decision/steps.h"
#include "base/file.h"
#include "cmdcheck/session/audit/audit.h"
#include "policy/rules/moved_secrets.h"
#include "policy/rules/places.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { TICKET_LIMIT = 16 << 20, TICKET_LIFE = 24 * 60 * 60 };

static const char first_field[] = "cmdcheck ticket 2", last_field[] = "end";
static const char *const kind_names[] = {"start", "edit", "asked", "held"};

const char *ticket_kind_name(enum ticket_kind kind)
{
	return kind_names[kind];
}

bool ticket_kind_find(const char *name, enum ticket_kind *kind)
{
	for (*kind = TICKET_START; *kind < TICKET_HELD; ++*kind)
		if (text_equal(name, kind_names[*kind]))
			return true;
	return false;
}

bool ticket_id_is_valid(const char *id)
{
	return strspn(id, "0123456789abcdef") == AUDIT_ID_LENGTH && !id[AUDIT_ID_LENGTH];
}

/* A later answer can be wider through no merit of the command, as when the sandbox has broken. */
bool ticket_covers(struct arena *arena, const struct ticket *ticket, const struct answer *answer)
{
	if (answer->decision == DECISION_DENY ||
	    (answer->decision == DECISION_ASK && ticket->kind != TICKET_ASKED))
		return false;
	return text_equal(ticket->steps ? ticket->steps : "", steps_digest(arena, answer->steps)) &&
	       profile_covers(&ticket->profile, &answer->profile) &&
	       !profile_has_new_sharer(&ticket->profile, &answer->profile);
}

static const char *path_of(struct arena *arena, const char *store, const char *id,
                           enum ticket_kind kind)
{
	return arena_printf(arena, "%s/%s.%s", store, id, kind_names[kind]);
}

static void add_field(struct buffer *out, const char *key, const char *value)
{
	buffer_add_text(out, key);
	buffer_add(out, value, strlen(value) + 1);
}

static const char *fingerprint(struct arena *arena, const char *id, const char *value)
{
	const char *salted = arena_printf(arena, "%s%s", id, value);

	return digest_hex(arena, sha256(salted, strlen(salted)));
}

bool ticket_is_password(const char *name, const char *entry)
{
	/* Some only look like credentials. git needs GIT_CONFIG_KEY_0, and the sandbox a secret's
	 * path. */
	if (variable_is_credential(name) && !text_starts_with(name, "GIT_CONFIG_") &&
	    !(variable_moves_secret(name) && text_starts_with(entry + strlen(name), "=/")))
		return true;
	for (const char *url = entry; (url = strstr(url, "://"));) {
		url += strlen("://");
		if (memchr(url, '@', strcspn(url, "/ ")))
			return true;
	}
	return key_text_find(entry, strlen(entry)) || strcasestr(entry, "authorization:") ||
	       strcasestr(entry, "password=");
}

static void add_environment(struct buffer *out, const char *id)
{
	for (const char *const *entry = child_own_environment(); *entry; entry++) {
		const char *name = arena_strndup(out->arena, *entry, strcspn(*entry, "="));
		if (!ticket_is_password(name, *entry))
			add_field(out, "variable=", *entry);
		else
			add_field(out, "credential=",
			          arena_printf(out->arena, "%s=%s", name,
			                       fingerprint(out->arena, id, *entry)));
	}
}

static void add_ticket(struct buffer *out, const struct ticket *ticket)
{
	const struct host_call *call = &ticket->call;

	add_field(out, first_field, "");
	add_field(out, "host=", ticket->host_name);
	add_field(out, "command=", fingerprint(out->arena, ticket->id, call->command));
	add_field(out, "cwd=", call->cwd);
	add_field(out, "project=", call->project);
	add_field(out, "filesystem=", profile_filesystem_names[ticket->profile.filesystem]);
	add_field(out, "network=", profile_network_names[ticket->profile.network]);
	add_field(out, "git-commits=", ticket->profile.git_commits ? "1" : "");
	add_field(out, "partial-search=", ticket->profile.masks.partial ? "1" : "");
	VECTOR_EACH(sharer, ticket->profile.guard.sharers)
		add_field(out, "shared-with=", *sharer);
	VECTOR_EACH(grant, ticket->profile.grants)
		add_field(out,
		          arena_printf(out->arena, "grant-%s=", grant_spellings[grant->kind].name),
		          grant->value);
	VECTOR_EACH(setting, call->settings)
		add_field(out, "setting=", *setting);
	if (ticket->steps)
		add_field(out, "steps=", ticket->steps);
	if (call->retry)
		add_field(out, "retry=", call->retry);
	add_field(out, "plan=", call->plan ? "1" : "");
	add_field(out, "asks-about-edits=", call->asks_about_edits ? "1" : "");
	add_field(out, "read-only=", call->read_only ? "1" : "");
	add_field(out, "background=", call->in_background ? "1" : "");
	add_field(out, "moves=", ticket->moves ? "1" : "");
	add_field(out, "tells-move=", ticket->tells_move ? "1" : "");
	add_field(out, "proven=", ticket->was_proven ? "1" : "");
	add_field(out, "listing=", ticket->gets_listing ? "1" : "");
	if (ticket->known_shell)
		add_field(out, "shell=", ticket->known_shell);
	add_environment(out, ticket->id);
	add_field(out, last_field, "");
}

/* Not synced: a ticket that a crash loses or cuts short starts nothing. */
int ticket_issue(struct arena *arena, const char *store, const struct ticket *ticket)
{
	const int flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
	const char *path = path_of(arena, store, ticket->id, ticket->kind);
	struct buffer out = {.arena = arena};

	/* A question that got a no leaves its ticket behind. */
	if (ticket->kind != TICKET_START || text_starts_with(ticket->id, "0"))
		ticket_sweep(store, TICKET_LIFE);
	add_ticket(&out, ticket);
	int descriptor = open(path, flags, 0600);
	if (descriptor < 0 && errno == ENOENT && (errno = file_make_folders(store, 0700)) == 0)
		descriptor = open(path, flags, 0600);
	if (descriptor < 0)
		return errno;
	int error = file_write_all(descriptor, out.bytes, out.length);
	if (close(descriptor) != 0 && !error)
		error = errno;
	if (error)
		unlink(path);
	return error;
}

static void take_credential(struct arena *arena, struct ticket *ticket, const char *stored)
{
	const char *name = arena_strndup(arena, stored, strcspn(stored, "="));
	const char *value = getenv(name);
	const char *entry = value ? arena_printf(arena, "%s=%s", name, value) : NULL;

	if (entry && text_ends_with(stored, fingerprint(arena, ticket->id, entry)))
		VECTOR_PUSH(arena, ticket->environment, entry);
}

/* An unknown name counts as the first, which grants least. */
static unsigned level_of(const char *name, const char *const *names, size_t count)
{
	const int index = text_index_in(name, names, count);

	return index < 0 ? 0 : (unsigned)index;
}

static void take_field(struct arena *arena, struct ticket *ticket, const char *key,
                       const char *value)
{
	struct host_call *call = &ticket->call;
	const struct {
		const char *key, **text;
		bool *flag;
		string_list *list;
	} fields[] = {
		{"host", .text = &ticket->host_name},
		{"command", .text = &call->command},
		{"retry", .text = &call->retry},
		{"steps", .text = &ticket->steps},
		{"cwd", .text = &call->cwd},
		{"project", .text = &call->project},
		{"git-commits", .flag = &ticket->profile.git_commits},
		{"partial-search", .flag = &ticket->profile.masks.partial},
		{"plan", .flag = &call->plan},
		{"asks-about-edits", .flag = &call->asks_about_edits},
		{"read-only", .flag = &call->read_only},
		{"background", .flag = &call->in_background},
		{"moves", .flag = &ticket->moves},
		{"tells-move", .flag = &ticket->tells_move},
		{"proven", .flag = &ticket->was_proven},
		{"listing", .flag = &ticket->gets_listing},
		{"shell", .text = &ticket->known_shell},
		{"shared-with", .list = &ticket->profile.guard.sharers},
		{"setting", .list = &call->settings},
		{"variable", .list = &ticket->environment},
	};
	enum grant_kind kind;

	if (text_starts_with(key, "grant-") && grant_kind_find(key + strlen("grant-"), &kind))
		grant_add(arena, &ticket->profile.grants, (struct grant){kind, value});
	if (text_equal(key, "credential"))
		take_credential(arena, ticket, value);
	if (text_equal(key, "filesystem"))
		ticket->profile.filesystem = level_of(value, profile_filesystem_names,
		                                      COUNT_OF(profile_filesystem_names));
	if (text_equal(key, "network"))
		ticket->profile.network =
			level_of(value, profile_network_names, COUNT_OF(profile_network_names));
	for (size_t i = 0; i < COUNT_OF(fields); i++) {
		if (!text_equal(key, fields[i].key))
			continue;
		if (fields[i].text)
			*fields[i].text = value;
		else if (fields[i].flag)
			*fields[i].flag = *value != '\0';
		else
			VECTOR_PUSH(arena, *fields[i].list, value);
	}
}

static bool take_ticket(struct buffer *content, struct ticket *ticket)
{
	const char *field = buffer_text(content), *end = field + content->length;
	const struct host_call *call = &ticket->call;

	if (!text_equal(field, first_field))
		return false;
	for (; field < end && !text_equal(field, last_field); field += strlen(field) + 1) {
		const size_t key = strcspn(field, "=");
		if (field[key])
			take_field(content->arena, ticket,
			           arena_strndup(content->arena, field, key), field + key + 1);
	}
	return field < end && ticket->host_name && call->command && call->cwd && call->project &&
	       call->settings.count % 2 == 0;
}

int ticket_redeem(struct arena *arena, const char *store, struct ticket *ticket)
{
	const char *path = path_of(arena, store, ticket->id, ticket->kind);
	struct buffer content = {.arena = arena};
	struct stat status;

	if (lstat(path, &status) != 0)
		return errno;
	if (!S_ISREG(status.st_mode) || status.st_uid != geteuid())
		return EPERM;
	const int error = file_read(path, TICKET_LIMIT, &content);
	if (error)
		return error;
	/* Only one caller can remove it, and none from inside a sandbox. */
	if (unlink(path) != 0)
		return errno;
	if (time(NULL) - status.st_mtime > TICKET_LIFE)
		return ENOENT;
	const char *command = ticket->call.command;
	ticket->call.command = NULL;
	if (!take_ticket(&content, ticket))
		return EBADMSG;
	const bool matches =
		text_equal(ticket->call.command, fingerprint(arena, ticket->id, command));
	ticket->call.command = command;
	return matches ? 0 : ENOENT;
}

int ticket_release(struct arena *arena, const char *store, const char *id)
{
	const char *held = path_of(arena, store, id, TICKET_HELD);

	return rename(held, path_of(arena, store, id, TICKET_ASKED)) == 0 ? 0 : errno;
}

void ticket_sweep(const char *folder, time_t seconds)
{
	DIR *listing = opendir(folder);
	const time_t now = time(NULL);
	struct stat status;

	if (!listing)
		return;
	for (const struct dirent *entry; (entry = readdir(listing));)
		if (strspn(entry->d_name, "0123456789abcdef") >= AUDIT_ID_LENGTH &&
		    fstatat(dirfd(listing), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
		    now - status.st_mtime > seconds)
			unlinkat(dirfd(listing), entry->d_name, 0);
	closedir(listing);
}
