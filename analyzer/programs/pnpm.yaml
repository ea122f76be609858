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
subcommand-traits: &subcommands
  runner: run-script
  no-prefix: node
  fetches: create dlx
  fetches-named: init
  fetches-missing: x
installs:
  - ecosystem: node
    subcommands: install i add
    flags: >
      -D -P -O -E -w -r -s --save-dev --save-prod --save-optional --save-peer --save-exact --prod
      --dev --silent --frozen-lockfile --no-frozen-lockfile --lockfile-only --prefer-offline
      --offline --ignore-scripts --no-optional --workspace-root --recursive
    files: package.json .npmrc pnpm-workspace.yaml pnpm-lock.yaml
    values: --loglevel
    add: --ignore-scripts --ignore-pnpmfile
    rebuild: pnpm rebuild
login: {kind: npm}
spellings:
  "*": -g|--global -D|--save-dev -P|--save-prod -O|--save-optional -E|--save-exact --force --tag=
synonyms: {i: install, rm|uninstall|un: remove, up|upgrade: update, run-script: run}
aliases:
  yarn:
    subcommand-traits: *subcommands
    spellings: {add: -D|--dev -P|--peer -O|--optional -E|--exact -T|--tilde}
    # Each Yarn has its own flag. A later one refuses the first one's, so a wrong answer is safe.
    # Yarn 2 and later also refuse to start with the variable that Yarn 1 obeys.
    installs:
      - ecosystem: node
        subcommands: install add
        flags: >
          -D -P -O -E -T -W -s --dev --peer --optional --exact --tilde --production
          --frozen-lockfile --immutable --pure-lockfile --prefer-offline --offline
          --ignore-scripts --ignore-engines --non-interactive --silent --no-progress
        files: package.json .npmrc .yarnrc .yarnrc.yml yarn.lock
        add: >
          $(yarn --version | grep -q '^[2-9]' && echo --mode=skip-build || echo --ignore-scripts)
        unset: YARN_IGNORE_SCRIPTS
        form: bare
        rebuild: yarn rebuild || npm rebuild
    login: {kind: npm}
examples:
  unproven: [pnpm --version, yarn --version, pnpm add left-pad]
