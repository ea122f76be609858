aliases: md5sum sha1sum sha224sum sha384sum sha512sum b2sum
style: gnu
flags: -b|--binary --tag -t|--text -z|--zero
refused:
  -c|--check: unknown-value takes file names from data
operands: read... stdio
examples:
  read-only: [sha256sum README.md, md5sum --tag src/main.c src/util.c]
  unproven: [sha256sum -c paths.txt, sha1sum outfile]
