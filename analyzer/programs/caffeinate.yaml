style: options-first
flags: -d -i -m -s -u
values: -t -w
operands: command
examples:
  unproven: [caffeinate -i bin/tool]
