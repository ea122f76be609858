style: gnu
reads-input: never
operands: delete no-follow
traits: deletes
examples:
  confined: [unlink outfile]
  unproven: [unlink ../notes.txt]
