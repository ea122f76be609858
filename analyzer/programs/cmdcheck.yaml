aliases: polc polrun
traits: no-prefix
examples:
  unproven: [cmdcheck trust]
