style: options-first
flags: -4 -6 -q -v
values: -P
options: {-i: read, -b: read stdio}
operands: [connect, text...]
unproven: network uses the network
traits: no-prefix
login: {kind: ssh}
aliases:
  ftp telnet: {traits: no-prefix}
examples:
  unproven: [sftp dev@example.org]
