style: gnu
flags: >
  --base64 --base64url --base32 --base32hex --base16 --base2msbf --base2lsbf --z85 -d|--decode
  -i|--ignore-garbage
values: -w|--wrap
operands: read stdio
examples:
  read-only: [basenc --base16 README.md]
