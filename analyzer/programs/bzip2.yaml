aliases: bunzip2 bzcat
style: anywhere
handler: compress
environment: BZIP BZIP2
flags: >
  -c|--stdout -d|--decompress -f|--force -k|--keep -q|--quiet -s|--small -t|--test -v|--verbose
  -1|--fast -2 -3 -4 -5 -6 -7 -8 -9|--best
examples:
  read-only: [bzip2 -c README.md | bzcat]
  confined: [bzip2 -k README.md, bzip2 -k README.md README.md]
  unproven: [bzip2 ../notes.txt]
