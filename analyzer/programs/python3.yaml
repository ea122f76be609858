style: options-first
flags: -V|--version
unproven: runs-code runs Python code
unless: -V
traits: no-prefix runs-modules versioned
# Before 3.11, only -I keeps the working folder's modules from being imported.
installs: &installs
  - ecosystem: python
    before: -m pip
    subcommands: install
    flags: >
      -U --upgrade -q -qq --quiet -v --verbose --no-deps --pre --no-cache-dir --no-cache --dry-run
      --force-reinstall --reinstall --no-input --no-color --disable-pip-version-check --no-build
      --only-binary=:all: --prefer-binary --no-warn-script-location --no-progress
    files: pip.conf .venv/pip.conf venv/pip.conf pip.py pip/__init__.py
    values: --progress-bar
    add: -I
    form: needs-names flag-follows-name
redact: &redact {value: -c}
other-names: python python3.9 python3.10 python3.11 python3.12 python3.13 python3.14
aliases:
  python2: {traits: no-prefix runs-modules versioned, installs: *installs, redact: *redact}
  python* pypy*: {traits: no-prefix runs-modules}
examples:
  read-only: [python3 -V, python3 --version]
  unproven: [python3 src/lib/mod.py --version, python3 -c pass -V, python3 -m pip --version]
