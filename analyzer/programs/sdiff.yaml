style: gnu
starts: diff
flags: >
  -i|--ignore-case -E|--ignore-tab-expansion -Z|--ignore-trailing-space -b|--ignore-space-change
  -W|--ignore-all-space -B|--ignore-blank-lines --strip-trailing-cr -a|--text -l|--left-column
  -s|--suppress-common-lines -t|--expand-tabs -d|--minimal
values: -I|--ignore-matching-lines -w|--width --tabsize
refused:
  --diff-program= -o|--output=: runs-code starts a program
operands: read... stdio recursive follow-below
examples:
  read-only: [sdiff -s src/main.c src/util.c]
  unproven: [sdiff -o made README.md data.csv]
