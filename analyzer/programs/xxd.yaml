# xxd looks only at an option's first letter, so each spelling is listed whole. In
# "-len=1 2", its value is the 2.
style: single-dash options-first greedy
flags: -a -b -C -E -e -i -p|-ps|-plain -r|-revert -d -u
values: -c -g -l -n -o -s
operands: [read stdio, write stdio]
examples:
  read-only: [xxd README.md, xxd -l 16 -p README.md]
  confined: [xxd README.md made.hex]
  unproven: [xxd README.md ../made, xxd -r outfile, xxd -len=1 9 README.md]
