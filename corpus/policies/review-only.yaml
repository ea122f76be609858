# For reading code: only what is proven to change nothing runs, and in a read-only sandbox.
version: 1
mode: plan
sandbox:
  enabled: true
  allowUnsandboxedCommands: false
  filesystem: {workspace: read-only, caches: none}
tests:
  - {command: "git log --oneline | head", decision: sandbox}
  - {command: "grep -rn TODO .", decision: sandbox}
  - {command: "touch notes.txt", decision: deny}
  - {command: "ls > listing.txt", decision: deny}
  - {command: "npm test", decision: deny}
  - {command: "curl https://example.org", decision: deny}
