style: gnu
environment: BC_ENV_ARGS
flags: -l|--mathlib -q|--quiet -s|--standard -w|--warn
operands: read...
examples:
  read-only: [echo 1+2 | bc -l]
  unproven: [bc outfile]
