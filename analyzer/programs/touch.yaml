style: gnu
reads-input: never
flags: -a -c|--no-create -f -h|--no-dereference -m
values: -t --time
options:
  # A date that starts with TZ="…" names a file of time zone rules.
  -d|--date: text=[0-9a-zA-SU-Z@+-]*|T[!Z]*
  -r|--reference: inspect
operands:
  # "-" is whatever standard output leads to.
  role: write...=*|!- metadata
  with: {-h: no-follow}
traits: single-purpose creates-empty
examples:
  confined: [touch made, touch -d yesterday README.md, touch -r README.md made, touch -h outfile]
  unproven: [touch dangling, touch ../made, touch -r ../notes.txt made, touch .git/made]
