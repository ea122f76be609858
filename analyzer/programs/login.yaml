# The audit log also finds these as subcommands: docker login, gh secret, kubectl create secret.
redact: {value: -p}
aliases:
  secret: {redact: {value: -b --body --from-literal}}
examples:
  unproven: [login]
