other-names: .
traits: no-prefix
examples:
  unproven: [source bin/tool]
