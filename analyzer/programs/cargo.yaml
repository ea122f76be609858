style: options-first
flags: -V|--version
# rustup starts whichever toolchain these name, even one inside the project.
project-files: {rust-toolchain: [], rust-toolchain.toml: []}
startup: .cargo
caches: ~/.rustup
unproven: runs-code runs build scripts and macros
unless: -V
subcommands:
  fetch|add|update|install|publish|search:
    {style: raw, connects: unknown, unproven: runs-code may run build scripts}
examples:
  read-only: [cargo --version]
  unproven: [cargo build, cargo +nightly --version, echo x >rust-toolchain; cargo -V]
