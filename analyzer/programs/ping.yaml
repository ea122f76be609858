aliases: ping6 traceroute
style: anywhere
flags: -4 -6 -n -q -v
values: -c -i -s -t -w -W
operands: connect...
unproven: network uses the network
examples:
  unproven: [ping -c 1 example.org]
