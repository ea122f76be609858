style: gnu
reads-input: never
flags: -L|--dereference -f|--file-system -t|--terse
values: -c|--format --printf --cached
linux-only: -f -t
operands:
  role: inspect... no-follow
  with: {-L -f: follow}
examples:
  read-only: [stat README.md, stat -c %s README.md, stat outfile]
  unproven: [stat -L outfile, stat ../notes.txt]
