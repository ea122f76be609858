other-names: nodejs
style: single-dash options-first
flags: -v|--version
unproven: runs-code runs JavaScript
unless: -v
traits: no-prefix
aliases: node*
redact: {value: -e -p -r -pe -ne --eval}
examples:
  read-only: [node --version, node -v]
  unproven: [node index.js --version, node -e 1 -v, node]
