#include "analyzer/prover/prover.h"

const struct proof *prove(struct arena *arena, const struct proof_request *request)
{
	struct prover prover = {.arena = arena, .request = request, .key.arena = arena};

	prover.proof = ARENA_NEW(arena, struct proof);
	prover.proof->verdict = VERDICT_UNPROVEN;
	prover_unproven(&prover, (struct span){0, 0}, REASON_CONSTRUCT,
	                "no construct is known yet");
	return prover.proof;
}

bool call_variable(const struct call *call, const char *name, const char **text)
{
	(void)call, (void)name, (void)text;
	return false;
}

void call_start(struct call *call, const struct argument *arguments, size_t count)
{
	(void)count;
	call_unproven(call, arguments->span, REASON_CONSTRUCT, "no construct is known yet");
}
