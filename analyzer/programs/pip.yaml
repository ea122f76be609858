aliases: pip3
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
examples:
  read-only: [pip --version, pip3 -V, pip show pip, pip list --disable-pip-version-check]
  unproven: [pip install requests, pip list, pip freeze, pip --python bin/tool -V]
