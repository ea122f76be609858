aliases: top pgrep pstree lsof w
style: raw
unproven: unknown-value can show other processes' arguments and variables
examples:
  unproven: [ps auxe, pgrep -af node]
