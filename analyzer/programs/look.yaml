style: gnu
flags: -d|--alphanum -f|--ignore-case
values: -t|--terminate
environment: WORDLIST
operands: [text, read]
examples:
  read-only: [look id data.csv]
  unproven: [look '#' outfile]
