style: gnu
flags: -i|--ignore-case --check-order --nocheck-order --header -z|--zero-terminated
values: -a -e -j -o -t -v -1 -2
operands: read... stdio
examples:
  read-only: ["join -t, -1 1 -2 1 data.csv data.csv"]
  unproven: [join data.csv outfile]
