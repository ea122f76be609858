other-names: ncat netcat
handler: nc
style: anywhere
flags: -4 -6 -l -k -n -N -u -v -z
values: -w -q -p -s
refused:
  -e= -c=: runs-code starts a program
unproven: network uses the network
traits: no-prefix
examples:
  unproven: [nc -z example.org 443]
