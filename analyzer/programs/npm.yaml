style: single-dash options-first
flags: -v|--version -g|--global -s|--silent -q|--quiet
values: --prefix -w|--workspace --loglevel
starts: node
environment: NODE_OPTIONS
startup: package.json node_modules .npmrc ~/.npmrc /etc/npmrc
caches: /tmp/node-compile-cache ~/.npm
# Other settings move npm's logs and cache, or load code.
project-files:
  .npmrc: >-
    [#;]* registry=* @*:registry=* save-*=* engine-strict=* legacy-peer-deps=* package-lock=*
    fund=* audit=* ignore-scripts=* auto-install-peers=* shamefully-hoist=*
unproven: runs-code runs the project's or a package's code
unless-only: -v
subcommands:
  install|i|add|ci|update|up|upgrade:
    {style: raw, connects: unknown, unproven: runs-code runs packages' install scripts}
  view|info|show|search|outdated|audit|ping|whoami|login|dist-tag|deprecate|unpublish:
    {style: raw, connects: unknown}
  publish: {style: raw, connects: unknown, unproven: runs-code runs the project's scripts}
  exec|x: {flags: -y|--yes, operands: command, unproven: runs-code runs a package's code}
traits: abbreviates
login: {kind: npm}
subcommand-traits:
  needs-login: publish unpublish whoami deprecate dist-tag
  runner: run-script rum urn
  no-prefix: explore
  fetches: create dlx
  fetches-named: init
  fetches-missing: exec x
installs:
  - ecosystem: node
    subcommands: install i add ci
    flags: >
      -D -P -O -E -S -s -q --save --save-dev --save-prod --save-optional --save-peer --save-exact
      --no-save --production --legacy-peer-deps --no-audit --no-fund --no-progress --silent
      --quiet --verbose --dry-run --ignore-scripts --ignore-scripts=true --prefer-offline
      --prefer-online --offline --no-package-lock --package-lock-only --no-optional --workspaces
    files: package.json .npmrc package-lock.json npm-shrinkwrap.json yarn.lock
    values: --omit --include --loglevel
    rebuild: npm rebuild
  - ecosystem: node
    subcommands: view v info show outdated
    flags: --json -s --silent -l --long -p --parseable --prefer-online
    files: .npmrc
spellings:
  "*": >
    -f|--force -D|--save-dev -P|--save-prod -O|--save-optional -E|--save-exact -S|--save -y|--yes
    --no-save --dry-run --ignore-scripts --legacy-peer-deps --registry= --tag= --access= --otp=
    --omit= --include= -L|--location= -m|--message= -C|--prefix=
synonyms:
  i|in|ins|inst|insta|instal|isnt|isnta|isntal|isntall|add: install
  un|unlink|remove|rm|r: uninstall
  up|upgrade|udpate: update
  run-script|rum|urn: run
  t|tst: test
  x: exec
  --location=global: -g
examples:
  read-only: [npm --version, npm -v]
  unproven:
    - npm test
    - npm -v --prefix ..
    - npm install left-pad
    - npm run build --version
    - echo logs-dir=.. >.npmrc; npm -v
