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
  init:
    style: anywhere
    handler: new_project
    flags: --app --lib --package --no-package --bare --no-readme --no-workspace -q|--quiet
    values: --vcs --name --description -p|--python --build-backend
    operands: text...
    unproven: runs-code makes a project
  sync|add|lock: &fetches
    {style: raw, connects: unknown, unproven: runs-code runs packages' build scripts}
  pip:
    unproven: runs-code starts the project's Python
    subcommands: {install|sync|compile: *fetches}
installs:
  - ecosystem: python
    before: pip
    subcommands: install
    flags: >
      -U --upgrade -q -qq --quiet -v --verbose --no-deps --pre --no-cache-dir --no-cache --dry-run
      --force-reinstall --reinstall --no-input --no-color --disable-pip-version-check --no-build
      --only-binary=:all: --prefer-binary --no-warn-script-location --no-progress
    files: uv.toml pyproject.toml
    add: --no-build
    form: needs-names
  - ecosystem: python
    subcommands: add
    flags: --dev -q --quiet -U --upgrade --no-sync --no-build --no-progress
    files: uv.toml pyproject.toml
    values: --group --optional
    form: needs-names
  - ecosystem: python
    subcommands: sync lock
    flags: >
      --frozen --locked --dev --no-dev --all-extras --all-groups --all-packages --inexact -U
      --upgrade --no-install-project --no-install-workspace -q --quiet --no-build --no-progress
    # It builds the project itself, whatever --no-build says.
    files: uv.toml pyproject.toml uv.lock setup.py hatch_build.py
    values: --extra --group --no-group --only-group
spellings:
  pip install: -U|--upgrade -e|--editable= -r|--requirements|--requirement= -i|--index-url= --system
examples:
  read-only: [uv --version]
  unproven: [uv run ls, uv pip install requests]
