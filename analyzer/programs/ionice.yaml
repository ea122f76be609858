style: gnu options-first
flags: -t|--ignore
values: -c|--class -n|--classdata
operands: command
traits: launcher
examples:
  read-only: [ionice -c 3 ls]
  unproven: [ionice -c 3 -p 1, ionice -c3 bin/tool]
