style: gnu
reads-input: never
flags: >
  -a|--all -h|--human-readable -H|--si -i|--inodes -k -m -l|--local --no-sync --output[=]
  -P|--portability --total -T|--print-type
values: -B|--block-size -t|--type -x|--exclude-type
linux-only: -t -T
operands: inspect...
examples:
  read-only: [df -h ., df -k src]
  unproven: [df ~/.ssh]
