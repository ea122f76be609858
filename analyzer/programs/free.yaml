style: gnu
flags: >
  -b|--bytes -k|--kibi -m|--mebi -g|--gibi -h|--human --si -l|--lohi -t|--total -w|--wide
startup: /proc/meminfo /proc/sys/kernel/osrelease
examples:
  read-only: [free -h]
