flags: -1 -3 -h -j -y
values: -A -B
operands: text...
examples:
  unproven: [cal --unknown]
