style: options-first
reads-input: never
flags: -b -m -s -u
startup: /etc
operands: name...
examples:
  read-only: [whereis -b ls]
