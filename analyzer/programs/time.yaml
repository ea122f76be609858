style: gnu options-first
flags: -p|--portability -v|--verbose -a|--append -q|--quiet
values: -f|--format
options: {-o|--output: write}
operands: command
traits: launcher keeps-environment
examples:
  read-only: [env time -p ls]
  unproven: [env time -o ../made ls, env time bin/tool]
