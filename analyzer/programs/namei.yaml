style: gnu
reads-input: never
flags: -x|--mountpoints -m|--modes -o|--owners -l|--long -v|--vertical
operands: inspect...
examples:
  read-only: [namei -l inlink/main.c]
  unproven: [namei outfile]
