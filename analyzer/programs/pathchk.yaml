style: gnu options-first
reads-input: never
flags: -p -P --portability
operands: inspect... no-follow
examples:
  read-only: [pathchk -p src/main.c]
