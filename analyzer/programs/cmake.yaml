style: single-dash options-first
flags: --version
unproven: runs-code runs the project's build scripts
unless: --version
aliases:
  ctest: {traits: single-purpose}
examples:
  read-only: [cmake --version]
  unproven: [cmake .]
