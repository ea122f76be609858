style: gnu
reads-input: never
operands: delete no-follow
examples:
  confined: [unlink outfile]
  unproven: [unlink ../notes.txt]
