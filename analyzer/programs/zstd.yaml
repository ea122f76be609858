style: anywhere
flags: -c|--stdout -d|--decompress -q|--quiet -NUM
operands: read... stdio
unproven: unknown-value writes files with names of its own
unless: -c
examples:
  read-only: [zstd -c README.md | zstd -dc]
  unproven: [zstd README.md, zstd -c outfile]
