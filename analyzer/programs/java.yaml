# Interpreters and debuggers: their arguments are code.
aliases: >
  jshell groovy scala lua* tsx ts-node qjs R Rscript julia osascript pwsh powershell expect tclsh*
  irb ipython* bpython guile racket elixir erl ghci runghc gdb lldb
traits: no-prefix
examples:
  unproven: [java Main.java]
