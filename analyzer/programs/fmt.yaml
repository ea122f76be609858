style: gnu
flags: -c|--crown-margin -s|--split-only -t|--tagged-paragraph -u|--uniform-spacing -NUM
values: -p|--prefix -w|--width -g|--goal
linux-only: -p -t
operands: read... stdio
examples:
  read-only: [fmt -w 40 README.md]
