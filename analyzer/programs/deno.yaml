style: options-first
flags: -V|--version
unproven: runs-code runs JavaScript
unless: -V
traits: no-prefix
redact: {value: -e -p -r -pe -ne --eval}
examples:
  read-only: [deno --version]
  unproven: [deno run main.ts]
