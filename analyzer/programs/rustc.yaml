style: options-first
flags: -V|--version -v|--verbose
project-files: {rust-toolchain: [], rust-toolchain.toml: []}
caches: ~/.rustup
unproven: runs-code runs macros and a linker
unless: -V
examples:
  read-only: [rustc -vV]
  unproven: [rustc main.rs]
