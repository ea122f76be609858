aliases: ping6 traceroute
style: anywhere
flags: -4 -6 -a -b -D -O -n -q -v
values: -c -i -I -s -t -w -W
operands: connect...
unproven: network uses the network
examples:
  unproven: [ping -c 1 example.org]
