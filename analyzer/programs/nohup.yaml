style: gnu options-first
operands: command
unproven: unknown-value may write nohup.out, here or in HOME, and outlives the terminal
traits: launcher
examples:
  unproven: [nohup ls]
