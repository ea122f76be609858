style: gnu
operands: text...
examples:
  read-only: [factor 12]
