style: options-first
unproven: runs-code runs the project's tasks and hooks
subcommands:
  exec|x: {operands: command, unproven: runs-code runs the project's hooks}
  install|i: {style: raw, connects: unknown, unproven: runs-code runs tools' installers}
examples:
  unproven: [mise run test, mise exec -- ls]
