style: gnu options-first
reads-input: never
flags: -a|--multiple -z|--zero
values: -s|--suffix
operands: text...
handler: basename
examples:
  read-only: [basename src/main.c .c, basename ../notes.txt]
