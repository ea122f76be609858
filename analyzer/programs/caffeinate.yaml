style: options-first
flags: -d -i -m -s -u
values: -t -w
operands: command
examples:
  read-only: [caffeinate -i ls]
  unproven: [caffeinate -i bin/tool]
