style: options-first
flags: -v|--version --revision
project-files: {bunfig.toml: []}
unproven: runs-code runs JavaScript
unless: -v --revision
subcommands:
  install|i|add|update|publish:
    {style: raw, connects: unknown, unproven: runs-code runs packages' scripts}
subcommand-traits:
  no-prefix: eval repl exec
  fetches: create dlx
  fetches-named: init
  fetches-missing: x
installs:
  - ecosystem: node
    subcommands: install i add a
    flags: >
      -d -D -E -p --dev --optional --peer --exact --production --frozen-lockfile --no-save
      --dry-run --silent --verbose --no-progress --no-summary --ignore-scripts --lockfile-only
    files: package.json .npmrc bunfig.toml package-lock.json bun.lock
    values: --omit
    add: --ignore-scripts
    rebuild: npm rebuild
login: {kind: npm}
spellings:
  install|add|remove: -g|--global -f|--force -d|-D|--dev -E|--exact -p|--production
synonyms: {i: install, a: add, rm: remove}
redact: {value: -e -p -r -pe -ne --eval}
examples:
  read-only: [bun --version]
  unproven: [bun run test, bun install]
