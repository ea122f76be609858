style: gnu
reads-input: never
flags: --all
values: --ignore
startup: /sys/devices/system/cpu
output: {is: integer, allowing: --all}
examples:
  read-only: [nproc, echo $(($(nproc) * 2))]
