style: anywhere
flags: -q|--quiet
operands: read... stdio
examples:
  read-only: [zstd -c README.md | zstdcat]
  unproven: [zstdcat outfile]
