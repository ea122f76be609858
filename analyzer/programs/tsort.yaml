style: gnu
operands: read stdio
examples:
  read-only: [echo a b | tsort]
