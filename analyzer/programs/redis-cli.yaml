redact: {value: -a}
examples:
  unproven: [redis-cli ping]
