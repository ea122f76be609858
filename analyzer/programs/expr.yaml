style: raw
reads-input: never
operands: text...
examples:
  read-only: [expr 1 + -2, "expr abc : 'a\\(.\\)'"]
