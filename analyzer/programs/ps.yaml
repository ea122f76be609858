style: raw
reads-input: never
handler: ps
environment: PS_PERSONALITY PS_FORMAT CMD_ENV I_WANT_A_BROKEN_PS COMMAND_MODE
startup: /proc /sys/devices/system
examples:
  read-only:
    - ps
    - ps aux
    - ps -aux --sort=-%mem
    - ps auxww --forest
    - ps -ef
    - ps -eo pid,etime,args --sort -rss --no-headers
    - ps -o pid= -p $$
    - ps -fC node
  unproven: [ps auxe, ps eww 1, ps -E, ps -eux, ps -efo args, ps -u ew, 'ps -o pid,environ', ps "$x"]
