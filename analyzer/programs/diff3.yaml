style: gnu
starts: diff
flags: >
  -A|--show-all -e|--ed -E|--show-overlap -3|--easy-only -x|--overlap-only -X -i -m|--merge
  -a|--text --strip-trailing-cr -T|--initial-tab
values: -L|--label
refused:
  --diff-program=: runs-code starts a program
operands: read... stdio recursive follow-below
examples:
  read-only: [diff3 src/main.c src/util.c src/util.h]
  unproven: [diff3 --diff-program=bin/tool README.md README.md README.md]
