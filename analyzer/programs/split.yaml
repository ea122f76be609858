style: gnu
handler: split
flags: -d --verbose
values: -b|--bytes -l|--lines
refused:
  --filter=: runs-code starts a shell
operands: [read stdio, text]
examples:
  confined: [split -l 1 data.csv part, split -b 4 -d README.md build/part-]
  unproven:
    - split -l 1 data.csv ../part
    - split -l 1 data.csv outlink/part
    - ln -s ../notes.txt partab && split -l 1 data.csv part
    - yes | split
    - split --filter=bin/tool data.csv
