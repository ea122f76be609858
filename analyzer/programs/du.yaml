style: gnu
reads-input: never
flags: >
  -0|--null -a|--all --apparent-size -b|--bytes -c|--total -D|-H|--dereference-args
  -h|--human-readable --inodes -k -L|--dereference -l|--count-links -m -P|--no-dereference
  -S|--separate-dirs --si -s|--summarize --time[=] -x|--one-file-system
values: -B|--block-size -d|--max-depth -t|--threshold --time-style --exclude
options: {-X|--exclude-from: read}
refused:
  --files0-from=: unknown-value takes file names from data
operands:
  role: list... recursive no-follow default=.
  with: {-D: follow, -L: follow follow-below}
examples:
  read-only: [du -sh src, du -h -d 1, du outlink]
  unproven: [du -sh .., du -L links, du -H outlink]
