style: raw
handler: dd
traits: no-prefix
examples:
  read-only: [dd if=README.md bs=1 count=4 status=none]
  confined: [dd if=/dev/zero of=made bs=1k count=1]
  unproven: [dd if=outfile, dd if=README.md of=../made]
