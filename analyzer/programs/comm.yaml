style: gnu
flags: -1 -2 -3 --check-order --nocheck-order --total -z|--zero-terminated
values: --output-delimiter
operands: read... stdio
examples:
  read-only: [comm -12 data.csv data.csv]
  unproven: [comm data.csv outfile]
