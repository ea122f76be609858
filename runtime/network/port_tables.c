#include "runtime/network/port_tables.h"

#include "runtime/network/wire.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATE_LISTENING = 0x0A };

struct port_tables port_tables_open(const char *folder)
{
	static const char *const names[] = {"tcp", "tcp6"};
	struct port_tables tables;
	char path[PATH_MAX];

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		snprintf(path, sizeof path, "%s/%s", folder, names[i]);
		tables.files[i] = open(path, O_RDONLY | O_CLOEXEC);
	}
	return tables;
}

void port_tables_close(struct port_tables *tables)
{
	for (size_t i = 0; i < COUNT_OF(tables->files); i++)
		descriptor_close(&tables->files[i]);
}

/* A row is "NUMBER: ADDRESS:PORT ADDRESS:PORT STATE …". Returns 0 unless it is a listener's. */
static uint16_t listening_port(const char *row)
{
	unsigned long ports[3] = {0};
	char *end = NULL;

	for (size_t i = 0; i < COUNT_OF(ports); i++, row = end) {
		if (!(row = strchr(row, ':')))
			return 0;
		ports[i] = strtoul(row + 1, &end, 16);
	}
	return strtoul(row, NULL, 16) == STATE_LISTENING ? (uint16_t)ports[1] : 0;
}

static bool read_table(int file, void (*found)(uint16_t port, void *data), void *data)
{
	char bytes[4096], row[256];
	size_t length = 0;
	ssize_t got;

	for (off_t at = 0; (got = pread(file, bytes, sizeof bytes, at)) > 0; at += got) {
		for (ssize_t i = 0; i < got; i++) {
			if (bytes[i] != '\n') {
				row[length] = bytes[i];
				length += length < sizeof row - 1;
				continue;
			}
			row[length] = '\0';
			length = 0;
			const uint16_t port = listening_port(row);
			if (port)
				found(port, data);
		}
	}
	return got == 0;
}

bool port_tables_read(const struct port_tables *tables, void (*found)(uint16_t port, void *data),
                      void *data)
{
	bool was_read = false;

	for (size_t i = 0; i < COUNT_OF(tables->files); i++)
		was_read |= tables->files[i] >= 0 && read_table(tables->files[i], found, data);
	return was_read;
}
