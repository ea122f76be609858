aliases: logname
style: gnu
reads-input: never
startup: /var/run/utmp
examples:
  read-only: [whoami]
