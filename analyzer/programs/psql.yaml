aliases: mysql socat
traits: no-prefix
examples:
  unproven: [psql -l]
