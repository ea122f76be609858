redact: {login: -u -U -a --user --proxy-user}
examples:
  unproven: [http example.org]
