aliases: pgrep pstree lsof w
style: raw
unproven: unknown-value can show other processes' arguments and variables
examples:
  unproven: [top -bn1, pgrep -af node]
