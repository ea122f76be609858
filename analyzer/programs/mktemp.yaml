style: gnu
reads-input: never
flags: -d|--directory -q|--quiet -t --tmpdir[=]
values: -p --suffix
linux-only: all
handler: mktemp
traits: creates-empty
examples:
  confined: [mktemp, 'd=$(mktemp -d); touch "$d/made"', mktemp -p build made.XXXXXX]
  unproven: [mktemp ../made.XXXXXX, 'd=$(mktemp -d missing/XXXXXX); touch "$d/made"', mktemp .XXX]
