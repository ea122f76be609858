style: options-first
handler: remote_copy
flags: -3 -4 -6 -A -B -C -O -p -q -r -T -v
values: -c -l -P
options: {-i: read, -J: connect}
refused:
  -o= -F= -S= -D=: runs-code can start a program, or connect somewhere else
unproven: network uses the network
traits: no-prefix
login: {kind: ssh}
examples:
  unproven: ['scp README.md dev@example.org:notes']
