style: gnu
output: {is: name}
examples:
  read-only: [arch]
  unproven: [arch -x86_64 bin/tool]
