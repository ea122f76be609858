aliases: users
style: raw
unproven: unknown-value shows who else uses this machine
examples:
  unproven: [who]
