style: gnu
reads-input: never
flags: -p|--parents -v|--verbose
values: -m|--mode
operands:
  role: create... as-folder no-follow
  with: {-p: parents follow}
traits: single-purpose creates-empty safe-beside-install
examples:
  confined: [mkdir made, mkdir -pv src/a/b, mkdir -m 700 made, mkdir made/deep --par]
  unproven: [mkdir ../made, mkdir outlink/made, mkdir -p new/../../made, mkdir .git/made]
