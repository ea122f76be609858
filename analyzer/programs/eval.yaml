# Builtins and keywords of the shell that start a command.
aliases: builtin command coproc exec
traits: launcher
examples:
  unproven: ['eval "$x"']
