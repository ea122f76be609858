style: single-dash options-first
flags: -v|--version -y|--yes --no-install --no -q|--quiet
values: -p|--package
starts: node
environment: NODE_OPTIONS
startup: package.json node_modules .npmrc ~/.npmrc /etc/npmrc
caches: /tmp/node-compile-cache ~/.npm
project-files:
  .npmrc: >-
    [#;]* registry=* @*:registry=* save-*=* engine-strict=* legacy-peer-deps=* package-lock=*
    fund=* audit=* ignore-scripts=* auto-install-peers=* shamefully-hoist=*
operands: {role: command, unless: -v}
unproven: runs-code runs a package's code, and may fetch it first
unless-only: -v
traits: fetches-missing
examples:
  read-only: [npx --version]
  unproven: [npx ls, npx tsc --version, npx -v ls]
