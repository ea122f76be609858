# Shells whose language the prover doesn't read.
aliases: ash csh tcsh fish mksh rbash nu xonsh
traits: launcher
redact: {shell: -c -lc -ec -ic -xc -euc}
examples:
  unproven: [ksh -c ls]
