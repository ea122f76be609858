style: gnu
operands: text...
output: {is: words}
examples:
  read-only: [groups]
