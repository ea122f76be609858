style: options-first
flags: -V|--version
# rustup starts whichever toolchain these name, even one inside the project.
project-files: {rust-toolchain: [], rust-toolchain.toml: []}
startup: .cargo
caches: ~/.rustup
unproven: runs-code runs build scripts and macros
unless: -V
subcommands:
  init|new:
    style: anywhere
    handler: new_project
    flags: --bin --lib -q|--quiet -v|--verbose --offline
    values: --vcs --edition --name --registry
    operands: text...
    unproven: runs-code makes a project
  fetch|add|update|install|publish|search:
    {style: raw, connects: unknown, unproven: runs-code may run build scripts}
spellings:
  "*": -p|--package= -F|--features= -j|--jobs= -q|--quiet -v|--verbose --manifest-path= --config=
  build|run|test|check: -r|--release
  install: -f|--force --git= --path=
  publish: -n|--dry-run --allow-dirty --no-verify --token= --registry=
synonyms: {b: build, c: check, r: run, t: test, rm: remove}
installs:
  - ecosystem: rust
    subcommands: fetch
    flags: --locked --frozen -q --quiet -v --verbose
    values: --target
    files: Cargo.toml Cargo.lock .cargo/config.toml .cargo/config rust-toolchain.toml rust-toolchain
examples:
  read-only: [cargo --version]
  unproven: [cargo build, cargo +nightly --version, echo x >rust-toolchain; cargo -V]
