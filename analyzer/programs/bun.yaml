style: options-first
flags: -v|--version --revision
project-files: {bunfig.toml: []}
unproven: runs-code runs JavaScript
unless: -v --revision
subcommands:
  install|i|add|update|publish:
    {style: raw, connects: unknown, unproven: runs-code runs packages' scripts}
examples:
  read-only: [bun --version]
  unproven: [bun run test, bun install]
