style: gnu
flags: -b|--print-bytes -l|--verbose -s|--quiet|--silent
values: -i|--ignore-initial -n|--bytes
operands: [read stdio, read... stdio default=-]
examples:
  read-only: [cmp -s src/main.c src/util.c]
  unproven: [cmp README.md outfile]
