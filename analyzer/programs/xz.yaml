aliases: unxz xzcat
style: gnu
handler: compress
environment: XZ_OPT XZ_DEFAULTS
flags: >
  -c|--stdout|--to-stdout -d|--decompress|--uncompress -f|--force -k|--keep -l|--list -q|--quiet
  -t|--test -v|--verbose -e|--extreme -0 -1 -2 -3 -4 -5 -6 -7 -8 -9
values: -T|--threads
examples:
  read-only: [xz -c README.md | xzcat]
  confined: [xz README.md && unxz README.md.xz]
  unproven: [xz -c outfile, xz --files=paths.txt]
