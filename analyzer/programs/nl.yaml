style: gnu
flags: -p|--no-renumber
values: >
  -b|--body-numbering -d|--section-delimiter -f|--footer-numbering -h|--header-numbering
  -i|--line-increment -l|--join-blank-lines -n|--number-format -s|--number-separator
  -v|--starting-line-number -w|--number-width
operands: read... stdio
traits: single-purpose
examples:
  read-only: [nl -ba src/main.c, nl -w 2 -s ' ' README.md]
  unproven: [nl -ba outfile]
