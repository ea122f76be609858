style: gnu
flags: >
  -q|--quiet -v|--verbose -c|--continue -N|--timestamping -S|--server-response -r|--recursive
  --spider --no-verbose --no-check-certificate --show-progress --no-parent --no-clobber
values: >
  -n -t|--tries -T|--timeout -U|--user-agent --header --post-data --method --user --password
  -l|--level --progress
options:
  -O|--output-document -o|--output-file: write stdio
  -P|--directory-prefix: write as-folder parents
  --post-file --body-file: read
refused:
  -i|--input-file= -e|--execute=: unknown-value takes addresses or settings from data
operands: connect...
unproven: network uses the network
traits: no-prefix
redact: {login: -u -U -a --user --proxy-user}
examples:
  unproven: ['wget -qO- https://example.org/']
