# Shells whose language the prover doesn't read.
aliases: ash csh tcsh fish mksh rbash nu xonsh
traits: launcher
examples:
  unproven: [ksh -c ls]
