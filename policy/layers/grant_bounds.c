#include "policy/layers/grant_bounds.h"

#include "policy/layers/merge.h"

/* The key that opens the same thing for good. Where that is locked, no yes opens it either. */
static const char *const keys[GRANT_KIND_COUNT] = {
	[GRANT_READ] = "sandbox.filesystem.allowRead",
	[GRANT_WRITE] = "sandbox.filesystem.allowWrite",
	[GRANT_PORT] = "sandbox.network.hostPorts",
	[GRANT_SOCKET] = "sandbox.network.allowUnixSockets",
	[GRANT_VARIABLE] = "sandbox.env.pass",
};

bool grant_bounds_permit(const struct policy *policy, enum grant_kind kind)
{
	const struct network_rules *network = &policy->sandbox.network;
	const struct setting *may_leave =
		merged_managed_value(policy->merged, KEY_ALLOW_UNSANDBOXED);

	/* The ceiling and the lists of domains say which hosts a yes may open. */
	if (kind == GRANT_HOST)
		return true;
	/* A service behind a socket or port, such as Docker, writes wherever it is told to. */
	if (policy->held_read_only &&
	    (kind == GRANT_WRITE || kind == GRANT_SOCKET || kind == GRANT_PORT))
		return false;
	return !policy_is_locked(policy, keys[kind]) && !(may_leave && !may_leave->number) &&
	       !(kind == GRANT_PORT && network->ceiling == NETWORK_OFF);
}
