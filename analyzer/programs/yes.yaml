style: gnu
operands: text...
examples:
  read-only: [yes | head -1]
