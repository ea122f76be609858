other-names: pip3
style: options-first
flags: -V|--version -q|--quiet
environment: PYTHONPATH PYTHONHOME
startup: ~/.config/pip ~/.pip ~/.local/lib /etc/pip.conf /etc/xdg/pip
caches: __pycache__
unproven: runs-code may run a package's code
unless: -V
subcommands:
  show: {style: anywhere, flags: -f|--files -v|--verbose, operands: name...}
  list:
    flags: --disable-pip-version-check -l|--local --user --not-required
    values: --format
    refused: {-o|--outdated -u|--uptodate: network asks the package index}
    unproven: network asks the package index for a newer pip
    unless: --disable-pip-version-check
  install|download|wheel:
    {style: raw, connects: unknown, unproven: runs-code runs packages' build scripts}
  index|search: {style: raw, connects: unknown}
traits: versioned abbreviates
installs:
  - ecosystem: python
    subcommands: install
    flags: >
      -U --upgrade -q -qq --quiet -v --verbose --no-deps --pre --no-cache-dir --no-cache --dry-run
      --force-reinstall --reinstall --no-input --no-color --disable-pip-version-check --no-build
      --only-binary=:all: --prefer-binary --no-warn-script-location --no-progress
    files: pip.conf .venv/pip.conf venv/pip.conf
    values: --progress-bar
    form: needs-names
spellings:
  install: >
    -U|--upgrade -e|--editable= -r|--requirement= -c|--constraint= -t|--target= -i|--index-url=
    -f|--find-links= -I|--ignore-installed --extra-index-url= --trusted-host= --prefix= --root=
    --user --pre --force-reinstall --no-deps --break-system-packages
  uninstall: -y|--yes -r|--requirement= --break-system-packages
examples:
  read-only: [pip --version, pip3 -V, pip show pip, pip list --disable-pip-version-check]
  unproven: [pip install requests, pip list, pip freeze, pip --python bin/tool -V]
