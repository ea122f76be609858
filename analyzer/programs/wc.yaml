style: gnu
flags: -c|--bytes -m|--chars -l|--lines -L|--max-line-length -w|--words
values: --total
refused:
  --files0-from=: unknown-value takes file names from data
operands: read... stdio
output: {is: integer, if: -l}
traits: single-purpose searches
examples:
  read-only:
    - wc README.md
    - wc -lw src/main.c src/util.c
    - echo $(($(wc -l <README.md) + 1))
  unproven: [wc -c outfile, wc --files0-from=paths.txt, wc --f paths.txt]
