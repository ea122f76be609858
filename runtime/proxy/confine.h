/* The walls around the proxy itself. */
#pragma once

/*
 * Leaves this process the network and what it takes to resolve names. Call it while there is only
 * one thread; later ones inherit the walls. Returns NULL, or the step that failed, with errno set.
 */
const char *proxy_confine(void);
