aliases:
  socat: {traits: no-prefix}
  mysql: {traits: no-prefix, redact: {value: -e -p -r -pe -ne --eval}}
traits: no-prefix
redact: {value: -c}
examples:
  unproven: [psql -l]
