style: gnu
flags: -p|--pretty -s|--since
startup: /var/run/utmp /proc/uptime /proc/loadavg /proc/sys/kernel/osrelease
output: {is: words, allowing: -p -s}
examples:
  read-only: [uptime]
