# Editors, pagers and terminals, which start any command on request.
aliases: vi nvim emacs ed ex less man tmux screen
traits: no-prefix
examples:
  unproven: [vim README.md]
