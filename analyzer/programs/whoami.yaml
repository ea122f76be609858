aliases: logname
style: gnu
reads-input: never
startup: /var/run/utmp
output: {is: name}
examples:
  read-only: [whoami, echo $(whoami), grep "$(whoami)" README.md]
  unproven: [cat "$(whoami)", echo $(whoami --help)]
