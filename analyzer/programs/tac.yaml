style: gnu
flags: -b|--before -r|--regex
values: -s|--separator
operands: read... stdio
output: {is: input-lines}
examples:
  read-only: [tac README.md]
  unproven: [tac outfile]
