style: gnu options-first
flags: -s|--shared -x|-e|--exclusive -u|--unlock -n|--nonblock|--nb -o|--close -F|--no-fork
values: -w|--timeout|--wait -E|--conflict-exit-code
operands: [write, command]
unproven: runs-code may hand its command to a shell
traits: launcher
examples:
  unproven: [flock made.lock ls]
