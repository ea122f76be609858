style: gnu
environment: _POSIX2_VERSION
flags: -NUM -f --follow[=] -F -r -q|--quiet|--silent --retry -v|--verbose -z|--zero-terminated
values: -c|--bytes -n|--lines --max-unchanged-stats --pid -s|--sleep-interval
operands: read... stdio
output: {is: input-lines, allowing: -NUM -n -q}
traits: single-purpose
examples:
  read-only: [tail -2 README.md, tail -n +2 data.csv, tail --lines=1 README.md]
  unproven: [tail -n 1 ../notes.txt]
