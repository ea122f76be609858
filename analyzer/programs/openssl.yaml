style: single-dash options-first
unproven: unknown-option is described only for its version
subcommands:
  version: {flags: -a -v}
  s_client: {style: raw, connects: unknown}
redact: {value: -k -K -pass -passin -passout}
examples:
  read-only: [openssl version]
  unproven: [openssl genrsa -out made.pem]
