# xxd looks only at an option's first letter, so each spelling is listed whole.
style: single-dash options-first
flags: -a -b -C -E -e -i -p|-ps|-plain -r|-revert -d -u
values: -c|-cols -g -l|-len -n -o -s|-seek
operands: [read stdio, write stdio]
examples:
  read-only: [xxd README.md, xxd -l 16 -p README.md]
  confined: [xxd README.md made.hex]
  unproven: [xxd README.md ../made, xxd -r outfile]
