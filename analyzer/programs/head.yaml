style: gnu
flags: -NUM -q|--quiet|--silent -v|--verbose -z|--zero-terminated
values: -c|--bytes -n|--lines
operands: read... stdio
output: {is: input-lines, allowing: -NUM -n -q}
traits: single-purpose
examples:
  read-only:
    - head -5 README.md
    - head -n2 src/main.c src/util.c
    - head README.md -c 4
    - find src -name '*.c' | head -1 | xargs cat
  unproven:
    - head -n 1 outfile
    - find src -name '*.c' | head -c 5 | xargs cat
