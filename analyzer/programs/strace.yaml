aliases: ltrace
style: options-first
flags: -f -c -C -t -T -r -y -q -v -x -k
values: -e -s -p -P -u
options: {-o: write}
operands: command
unproven: runs-code can change what the traced program does
traits: launcher
examples:
  unproven: [strace -f ls]
