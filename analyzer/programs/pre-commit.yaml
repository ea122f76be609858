aliases: lefthook
style: options-first
unproven: runs-code runs the project's hooks
subcommands:
  install|uninstall:
    {style: raw, handler: hook_installer, operands: text..., unproven: runs-code changes git's hooks}
  "*": {style: raw, operands: text..., unproven: runs-code runs the project's hooks}
examples:
  unproven: [pre-commit install, pre-commit run --all-files, lefthook install]
