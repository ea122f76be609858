aliases: apply_patch
redact: {value: operands}
examples:
  unproven: [htpasswd -n user]
