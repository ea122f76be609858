style: gnu
flags: -n --complement -s|--only-delimited -z|--zero-terminated
values: -b|--bytes -c|--characters -d|--delimiter -f|--fields --output-delimiter
operands: read... stdio
traits: single-purpose
examples:
  read-only: ['cut -d, -f2 data.csv', cut -d= -f 1 README.md, cut -d / -f1 paths.txt]
  unproven: [cut -c1-9 .env]
