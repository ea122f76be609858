flags: -1 -3 -h -j -y
values: -A -B
operands: text...
examples:
  read-only: [cal, cal 2 2024]
