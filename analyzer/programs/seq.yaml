style: gnu options-first
reads-input: never
flags: -w|--equal-width -NUM
values: -f|--format -s|--separator
operands: text...
handler: seq
examples:
  read-only: [seq 3, seq -w 10 -2 1, "seq -s, 3"]
