style: options-first
flags: -V|--version -q|--quiet
unproven: runs-code may run the project's code
unless: -V
subcommands:
  run:
    flags: --frozen --locked --no-sync --no-project --all-extras --offline -q|--quiet
    values: --with --extra --group -p|--python --project --package
    operands: command
    unproven: runs-code builds the project and runs a command in it
  sync|add|lock: &fetches
    {style: raw, connects: unknown, unproven: runs-code runs packages' build scripts}
  pip:
    unproven: runs-code starts the project's Python
    subcommands: {install|sync|compile: *fetches}
examples:
  read-only: [uv --version]
  unproven: [uv run ls, uv pip install requests]
