style: gnu
flags: -a|--all -b|--online -B|--bytes -J|--json -e|--extended[=] -p|--parse[=]
startup: /sys /proc
examples:
  read-only: [lscpu]
  unproven: [lscpu --sysroot ..]
