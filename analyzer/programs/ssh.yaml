style: options-first
handler: ssh
flags: -4 -6 -A -a -C -f -g -K -k -M -N -n -q -s -T -t -v -X -x -Y -y
values: -B -b -c -D -e -L -l -m -O -p -R -S -W -w
options: {-i: read, -E: write, -J: connect}
refused:
  -o= -F= -I=: runs-code can start a program, or connect somewhere else
unproven: network uses the network
traits: no-prefix
login: {kind: ssh}
redact: {shell: operands}
examples:
  unproven: [ssh -p 2222 dev@example.org ls]
