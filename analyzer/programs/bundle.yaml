style: options-first
unproven: runs-code runs the project's Gemfile
subcommands:
  exec: {operands: command, unproven: runs-code runs the project's Gemfile}
  install|update|add: {style: raw, connects: unknown, unproven: runs-code builds gems}
examples:
  unproven: [bundle exec ls]
