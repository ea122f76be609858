aliases: bash dash zsh
style: raw
handler: shell
traits: launcher
spellings: {"*": -c -e -i -l|--login -s -u -x -o=}
redact: {shell: -c -lc -ec -ic -xc -euc}
examples:
  read-only: [sh -c 'ls src | wc -l', bash -euo pipefail -c 'cat "$1"' - README.md,
              bash -n bin/tool]
  confined: [bash -c 'cd src && touch made']
  unproven: [sh bin/tool, sh -c 'cat "$0"' outfile, bash -lc ls, echo ls | sh, sh -c "$script"]
