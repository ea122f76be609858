style: gnu options-first
flags: -b|--beep -c|--color -d|--differences[=] -e|--errexit -g|--chgexit -t|--no-title -x|--exec
values: -n|--interval
handler: watch
unproven: runs-code hands its words to a shell, again and again
traits: launcher
redact: {shell: operands}
examples:
  unproven: [watch -n 1 ls]
