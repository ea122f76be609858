flags: -q -r
values: -s
operands: read...
examples:
  read-only: [md5 -q README.md]
  unproven: [md5 outfile]
