style: gnu
flags: --tag --untagged -z|--zero
values: -a|--algorithm -l|--length
refused:
  -c|--check: unknown-value takes file names from data
operands: read... stdio
examples:
  read-only: [cksum README.md]
  unproven: [cksum --check paths.txt]
