# make oracle [COUNT=N] [WORDS=N] [CALLS=N] [SEED=TEXT] traces generated commands;
# make oracle DATA=PATH, the proven commands of a file of JSON lines or of the public sets in a folder.

ORACLE_DATA = $(if $(filter command line,$(origin DATA)),$(or \
	$(wildcard $(addprefix $(firstword $(DATA))/,agents.jsonl nl2bash.jsonl)),$(DATA)))

.PHONY: oracle
oracle: all
	@TEST_BUILD=$(BUILD) PYTHONPATH=. $(PYTHON) -B -m tests.oracle.campaign $(ORACLE_DATA) \
		$(if $(COUNT),--count $(COUNT)) $(if $(WORDS),--words $(WORDS)) \
		$(if $(CALLS),--calls $(CALLS)) $(if $(SEED),--seed $(SEED))
