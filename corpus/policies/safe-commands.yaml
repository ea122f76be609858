# Always ask, except for a short list of everyday commands on relative paths inside the project.
# Even those run in the sandbox, without network.
version: 1
mode: manual
proofs:
  approve: touch
  paths: relative
  only: [mkdir, ls, cat, head, tail, wc, grep, find, touch, pwd, tree,
         node, npm, npx, python, python3, pip, pip3, shipit]
  programs:
    # An in-house tool. Only its version check is described, so only that is proven.
    shipit:
      flags: --version
      unproven: runs-code deploys the project
      unless: --version
sandbox:
  enabled: true
  network: {mode: "off"}
tests:
  - {command: "mkdir -p notes/{drafts,done}", decision: sandbox}
  - {command: "ls -la && pwd", decision: sandbox}
  - {command: "touch a-new-file", decision: sandbox}
  - {command: "touch README.md", decision: sandbox}
  - {command: "find . -maxdepth 1 -name '*.md' | wc -l", decision: sandbox}
  - {command: "node --version", decision: sandbox}
  - {command: "shipit --version", decision: sandbox}
  - {command: "shipit production", decision: ask}
  - {command: "find . -name '*.o' -delete", decision: ask}
  - {command: "find . -maxdepth 0 -exec sh {} +", decision: ask}
  - {command: "mkdir {inside,../outside}", decision: ask}
  - {command: "cat /etc/os-release", decision: ask}
  - {command: "cat ~/notes.txt", decision: ask}
  - {command: "git status", decision: ask}
  - {command: "node index.js", decision: ask}
