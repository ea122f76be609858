reads-input: never
flags: -a -s
operands: name...
examples:
  read-only: [which gcc, which -a ls cat]
  unproven: [which ../notes.txt]
