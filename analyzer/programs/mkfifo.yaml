style: gnu
reads-input: never
values: -m|--mode
operands: create... no-follow
examples:
  confined: [mkfifo made]
  unproven: [mkfifo ../made]
