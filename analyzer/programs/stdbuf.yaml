style: gnu options-first
values: -i|--input -o|--output -e|--error
operands: command
traits: launcher
examples:
  read-only: [stdbuf -oL grep TODO README.md]
  unproven: [stdbuf -o0 bin/tool]
