aliases: ctest
style: single-dash options-first
flags: --version
unproven: runs-code runs the project's build scripts
unless: --version
examples:
  read-only: [cmake --version]
  unproven: [cmake .]
