style: options-first
flags: --version
unproven: runs-code runs the commands in a build file
unless: --version
examples:
  read-only: [ninja --version]
  unproven: [ninja]
