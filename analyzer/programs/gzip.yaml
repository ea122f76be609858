aliases: gunzip zcat gzcat
style: gnu
handler: compress
starts: gzip
environment: GZIP
flags: >
  -c|--stdout|--to-stdout -d|--decompress|--uncompress -f|--force -k|--keep -l|--list -n|--no-name
  -q|--quiet -t|--test -v|--verbose --rsyncable -1|--fast -2 -3 -4 -5 -6 -7 -8 -9|--best
examples:
  read-only: [gzip -9c README.md | zcat, gzip <README.md | gunzip]
  confined: [gzip README.md && gunzip README.md.gz, gzip -k data.csv && gzip -l data.csv.gz]
  unproven: [gzip -c outfile, gzip ../notes.txt, zcat made, gzip -r src, gunzip -N made.gz]
