style: gnu
flags: -s|--serial -z|--zero-terminated
values: -d|--delimiters
operands: read... stdio
examples:
  read-only: [paste -sd+ data.csv, paste - - <data.csv]
  unproven: [paste data.csv outfile]
