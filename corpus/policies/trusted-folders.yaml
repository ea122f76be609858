# Commands see the project, the folders named here and, from a trusted project, the others that
# `cmdcheck trust` names. They see nothing else of HOME. The first command of a chat asks, and
# "everything for this chat" (cmdcheck run --chat ID) settles the rest.
# The network is open, unless a managed layer sets sandbox.network.mode to something less.
version: 1
mode: manual
sandbox:
  enabled: true
  allowUnsandboxedCommands: false
  lifetime: command
  filesystem:
    home: hidden
    allowRead: [~/reference]
    allowWrite: [~/scratch]
    sharedTemp: false
  network: {mode: open}
tests:
  - {command: "make", decision: ask}
  - {command: "cat ~/reference/guide.md", decision: ask}
  - {command: "touch ~/scratch/note", decision: ask}
  - {command: "curl https://example.org", decision: ask}
  - {command: "touch ~/reference/note", decision: deny}
  - {command: "cat ~/notes.txt", decision: deny}
