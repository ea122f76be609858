aliases: yarn
# Even --version starts whichever release the project's files name.
style: options-first
flags: -r|--recursive -s|--silent -w
values: -F|--filter -C|--dir|--cwd
unproven: runs-code runs the project's or a package's code
subcommands:
  install|i|add|update|up|upgrade|dlx|publish:
    {style: raw, connects: unknown, unproven: runs-code runs packages' scripts}
  view|info|outdated|audit: {style: raw, connects: unknown}
  exec: {operands: command, unproven: runs-code runs a package's code}
examples:
  unproven: [pnpm --version, yarn --version, pnpm add left-pad]
