style: gnu
reads-input: never
flags: >
  -e|--canonicalize-existing -m|--canonicalize-missing -P|--physical -q|--quiet -z|--zero
options: {--relative-to --relative-base: inspect}
operands: inspect...
examples:
  read-only: [realpath inlink, realpath --relative-to=src docs]
  unproven: [realpath outfile]
