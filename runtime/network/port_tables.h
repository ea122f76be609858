/*
 * A network namespace's listeners as /proc lists them, for a kernel without the module tcp_diag.
 * An open table goes on showing its namespace in whichever process reads it.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct port_tables {
	int files[2]; /* IPv4 and IPv6; -1 where there is none */
};

#define NO_PORT_TABLES ((struct port_tables){{-1, -1}})

/* `folder` is a process's, such as /proc/self/net. */
struct port_tables port_tables_open(const char *folder);
void port_tables_close(struct port_tables *tables);
/* Calls found() for each TCP listener. Returns false if no table could be read. */
bool port_tables_read(const struct port_tables *tables, void (*found)(uint16_t port, void *data),
                      void *data);
