style: anywhere
flags: -r|--recurse-paths -q|--quiet -j|--junk-paths -y|--symlinks -m|--move -NUM
values: -x|--exclude -i|--include
operands:
  - write stdio
  - role: read... stdio
    with: {-r: recursive follow-below, -m: read+delete}
unproven: unknown-value expands wildcards itself, and makes files with names of its own
traits: no-prefix
redact: {value: -P}
examples:
  unproven: [zip -r made.zip src]
