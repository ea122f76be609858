aliases: python python2 python3.9 python3.10 python3.11 python3.12 python3.13 python3.14
style: options-first
flags: -V|--version
unproven: runs-code runs Python code
unless: -V
examples:
  read-only: [python3 -V, python3 --version]
  unproven: [python3 src/lib/mod.py --version, python3 -c pass -V, python3 -m pip --version]
