other-names: gtimeout
style: gnu options-first
flags: --preserve-status --foreground -v|--verbose
values: -k|--kill-after -s|--signal
operands: [text, command]
traits: launcher keeps-environment
examples:
  read-only: [timeout 5 cat README.md, timeout -k 1 -s INT 5 ls -l]
  confined: [timeout 5 touch made]
  unproven: [timeout 5 bin/tool, timeout 5 cat outfile]
