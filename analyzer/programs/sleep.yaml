style: gnu
reads-input: never
operands: text...
examples:
  read-only: [sleep 0.01]
