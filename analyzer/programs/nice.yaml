style: gnu options-first
flags: -NUM
values: -n|--adjustment
operands: command
traits: launcher keeps-environment
examples:
  read-only: [nice, nice -n 19 ls -l, nice -5 cat README.md]
  unproven: [nice bin/tool]
