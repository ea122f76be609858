style: gnu
reads-input: never
flags: -c|--no-create -o|--io-blocks
values: -s|--size
options: {-r|--reference: inspect}
operands: write...
traits: no-prefix
examples:
  confined: [truncate -s 0 build/out.o]
  unproven: [truncate -s 0 hard.txt, truncate -s0 outfile]
