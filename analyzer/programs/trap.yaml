aliases: alias
traits: no-prefix
examples:
  unproven: [trap bin/tool EXIT]
