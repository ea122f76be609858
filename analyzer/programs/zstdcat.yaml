style: anywhere
flags: -q|--quiet
operands: read... stdio
examples:
  unproven: [zstdcat outfile]
