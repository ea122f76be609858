aliases: hd
style: gnu
flags: >
  -b|--one-byte-octal -c|--one-byte-char -C|--canonical -d|--two-bytes-decimal
  -o|--two-bytes-octal -x|--two-bytes-hex -v|--no-squeezing
values: -e|--format -n|--length -s|--skip
options: {-f|--format-file: read}
operands: read...
examples:
  read-only: [hexdump -C -n 16 README.md]
  unproven: [hexdump -f outfile README.md]
