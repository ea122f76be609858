handler: husky
flags: -v|--version -h|--help
operands: text...
unproven: runs-code installs git hooks
examples:
  unproven: [husky init]
