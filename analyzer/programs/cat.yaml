style: gnu
flags: >
  -A|--show-all -b|--number-nonblank -e -E|--show-ends -n|--number -s|--squeeze-blank -t
  -T|--show-tabs -u -v|--show-nonprinting
operands: read... stdio
output: {is: input-lines}
handler: cat
traits: single-purpose
examples:
  read-only: [cat README.md, cat -n src/main.c - </dev/null, cat --show-e inlink/main.c]
  unproven: [cat outfile, cat .env, cat -- ../notes.txt]
