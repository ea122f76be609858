/* The words that answers use for the prover's enumerations. */
#include "analyzer/prover/proof.h"

const char *verdict_name(enum verdict verdict)
{
	static const char *const names[] = {
		[VERDICT_READ_ONLY] = "read-only",
		[VERDICT_CONFINED] = "confined",
		[VERDICT_UNPROVEN] = "unproven",
	};

	return names[verdict];
}

const char *effect_name(enum effect_kind kind)
{
	static const char *const names[] = {
		[EFFECT_INSPECT] = "inspect", [EFFECT_LIST] = "list",   [EFFECT_READ] = "read",
		[EFFECT_CREATE] = "create",   [EFFECT_WRITE] = "write", [EFFECT_DELETE] = "delete",
		[EFFECT_CONNECT] = "connect", [EFFECT_MOUNT] = "mount",
	};

	return names[kind];
}

const char *reason_name(enum reason_code code)
{
	static const char *const names[] = {
#define X(name, text) [REASON_##name] = (text),
		REASON_CODES(X)
#undef X
	};

	return names[code];
}
