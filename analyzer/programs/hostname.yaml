reads-input: never
flags: -s|--short
refused:
  -f|--fqdn|--long -i|--ip-address -d|--domain -A|--all-fqdns: network asks a name server
output: {is: name, allowing: -s}
examples:
  read-only: [hostname, hostname -s]
  unproven: [hostname other, hostname -f]
