style: gnu options-first
flags: -c|--ctty -f|--fork -w|--wait
operands: command
unproven: runs-code may leave a command running after the shell has ended
traits: launcher
examples:
  unproven: [setsid ls]
