style: gnu options-first
flags: -c|--cpu-list
operands: [text, command]
traits: launcher
examples:
  read-only: [taskset -c 0 ls]
  unproven: [taskset -p 1 1, taskset 1 bin/tool]
