# Only what anyone can check at a glance starts unasked: one pipeline of plain words that changes
# nothing. What gets a yes runs with the user's own package caches, and reaches only the registries.
version: 1
mode: smart
proofs:
  approve: read-only
  syntax: simple
sandbox:
  filesystem: {caches: shared}
  network: {mode: registries}
tests:
  - {command: "git log --oneline | head", decision: allow}
  - {command: "ls {.,.}", decision: allow}
  - {command: "mkdir a-new-folder", decision: ask}
  - {command: "git log > log.txt", decision: ask}
  - {command: "ls 2>/dev/null", decision: ask}
  - {command: "echo $(pwd)", decision: ask}
  - {command: "pwd; ls", decision: ask}
