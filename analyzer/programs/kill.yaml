aliases: pkill killall
traits: no-prefix
examples:
  unproven: [kill 1]
