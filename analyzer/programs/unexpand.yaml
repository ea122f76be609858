style: gnu
flags: -a|--all --first-only
values: -t|--tabs
operands: read... stdio
examples:
  read-only: [unexpand -a README.md]
