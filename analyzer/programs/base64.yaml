aliases: base32
style: gnu
flags: -d|--decode -i|--ignore-garbage
values: -w|--wrap
linux-only: -i
operands: read stdio
examples:
  read-only: [base64 -w0 README.md, echo aGk= | base64 -d]
  unproven: [base64 .env]
