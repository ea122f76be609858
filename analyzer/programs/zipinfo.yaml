style: options-first
handler: unzip
environment: ZIPINFO ZIPINFOOPT
flags: -1 -2 -s -m -l -v -h -t -T -z
examples:
  read-only: [zipinfo -1 made.zip]
  unproven: [zipinfo ../made.zip]
