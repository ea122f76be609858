style: gnu
reads-input: never
flags: >
  -f|--canonicalize -e|--canonicalize-existing -m|--canonicalize-missing -n|--no-newline
  -q|--quiet -s|--silent -v|--verbose -z|--zero
operands:
  role: inspect... no-follow
  with: {-f -e -m: follow}
examples:
  read-only: [readlink outfile, readlink -f inlink]
  unproven: [readlink -f outfile]
