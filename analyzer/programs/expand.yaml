style: gnu
flags: -i|--initial -NUM
values: -t|--tabs
operands: read... stdio
examples:
  read-only: [expand -t 4 src/main.c]
  unproven: [expand outfile]
