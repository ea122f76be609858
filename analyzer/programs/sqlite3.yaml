style: single-dash anywhere
flags: --version|-version
startup: ~/.sqliterc
unproven: runs-code has commands that write files and start programs
unless: --version
traits: no-prefix
examples:
  read-only: [sqlite3 --version]
  unproven: [sqlite3 made.db '.shell bin/tool']
