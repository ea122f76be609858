style: gnu options-first
flags: -a|--alternative -q|--quiet -Q|--quiet-output -T|--test -u|--unquoted
values: -l|--longoptions -n|--name -o|--options -s|--shell
operands: text...
examples:
  read-only: ['getopt -o ab: -- -a -b x']
