style: gnu
operands: read...
examples:
  read-only: [rev README.md]
  unproven: [rev outfile]
