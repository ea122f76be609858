flags: -a
startup: /sys/devices/system/cpu
operands: [text, inspect]
examples:
  read-only: [getconf PAGESIZE, getconf NAME_MAX .]
