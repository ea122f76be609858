style: gnu
flags: -b|--bytes -s|--spaces -NUM
values: -w|--width
operands: read... stdio
examples:
  read-only: [fold -sw 10 README.md]
  unproven: [fold outfile]
