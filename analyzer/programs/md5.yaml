flags: -q -r
values: -s
operands: read...
examples:
  unproven: [md5 outfile]
