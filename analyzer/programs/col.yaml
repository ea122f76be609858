style: gnu
flags: -b|--no-backspaces -f|--fine -p|--pass -h|--tabs -x|--spaces
values: -l|--lines
examples:
  read-only: [col -b <README.md]
