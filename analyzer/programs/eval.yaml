# Builtins and keywords of the shell that start a command.
aliases:
  builtin command coproc exec: {traits: launcher}
traits: launcher
redact: {shell: operands}
examples:
  unproven: ['eval "$x"']
