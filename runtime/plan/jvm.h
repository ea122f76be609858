/* The JVM's way to the proxy. */
#pragma once

#include "runtime/plan/plan.h"

/* Returns whether the JVMs that a command would start find the proxy without a variable. */
bool plan_point_jvms_at_proxy(struct plan *plan, uint16_t port);
