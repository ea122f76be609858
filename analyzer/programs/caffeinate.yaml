style: options-first
flags: -d -i -m -s -u
values: -t -w
operands: command
traits: launcher
examples:
  read-only: [caffeinate -i ls]
  unproven: [caffeinate -i bin/tool]
