aliases: pipenv pdm
style: options-first
unproven: runs-code may run the project's plugins and code
subcommands:
  run: {operands: command, unproven: runs-code runs a command in the project's environment}
  install|add|update|lock|sync|publish:
    {style: raw, connects: unknown, unproven: runs-code runs packages' build scripts}
examples:
  unproven: [poetry run ls, poetry --version]
