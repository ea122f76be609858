style: gnu
reads-input: never
flags: -z|--zero
operands: text...
handler: dirname
examples:
  read-only: [dirname src/main.c]
