redact: {value: -N -P}
examples:
  unproven: [ssh-keygen -l]
