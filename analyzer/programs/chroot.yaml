style: gnu options-first
values: --userspec --groups
operands: [inspect, command]
unproven: runs-code runs a program from another tree
traits: launcher
examples:
  unproven: [chroot . ls]
