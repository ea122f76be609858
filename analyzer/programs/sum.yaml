style: gnu
flags: -r -s|--sysv
operands: read... stdio
examples:
  read-only: [sum README.md]
