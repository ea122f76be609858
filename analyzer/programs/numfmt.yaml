style: gnu
flags: --debug --grouping --header[=] -z|--zero-terminated
values: >
  -d|--delimiter --field --format --from --from-unit --invalid --padding --round --suffix --to
  --to-unit
operands: text...
examples:
  read-only: [numfmt --to=iec 4096]
