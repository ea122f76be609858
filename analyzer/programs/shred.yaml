style: gnu
flags: -f|--force -u --remove[=] -v|--verbose -x|--exact -z|--zero
values: -n|--iterations -s|--size
options: {--random-source: read}
operands: write+delete...
unproven: unknown-option destroys what a file holds
traits: no-prefix deletes
examples:
  unproven: [shred -u README.md]
