style: gnu
examples:
  read-only: [sync --version]
  unproven: [sync ../notes.txt]
