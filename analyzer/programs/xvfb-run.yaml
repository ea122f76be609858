style: options-first
flags: -a|--auto-servernum
values: -s|--server-args -n|--server-num
operands: command
unproven: runs-code starts a display server
traits: launcher
examples:
  unproven: [xvfb-run -a ls]
