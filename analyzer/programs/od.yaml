style: gnu
flags: >
  -a -b -B -c -d -D -e -f -F -h -H -i -I -l -L -o -O -s -x -X -v|--output-duplicates --strings[=]
  -w|--width[=]
values: -A|--address-radix --endian -j|--skip-bytes -N|--read-bytes -S -t|--format
operands: read... stdio
examples:
  read-only: [od -c README.md, od -An -tx1 -N 4 build/out.o]
  unproven: [od -w outfile]
