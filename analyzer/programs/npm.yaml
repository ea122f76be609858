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
examples:
  read-only: [npm --version, npm -v]
  unproven:
    - npm test
    - npm -v --prefix ..
    - npm install left-pad
    - npm run build --version
    - echo logs-dir=.. >.npmrc; npm -v
