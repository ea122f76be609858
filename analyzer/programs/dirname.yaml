style: gnu
reads-input: never
flags: -z|--zero
operands: text...
examples:
  read-only: [dirname src/main.c]
