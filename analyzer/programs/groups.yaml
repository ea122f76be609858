style: gnu
operands: text...
examples:
  read-only: [groups]
