style: gnu
flags: >
  -b|--ignore-leading-blanks -d|--dictionary-order -f|--ignore-case -g|--general-numeric-sort
  -i|--ignore-nonprinting -M|--month-sort -h|--human-numeric-sort -n|--numeric-sort
  -R|--random-sort -r|--reverse -V|--version-sort -c -C --check[=] --debug -m|--merge -s|--stable
  -u|--unique -z|--zero-terminated
values: --sort --batch-size -k|--key -S|--buffer-size -t|--field-separator --parallel
options:
  -o|--output: write
  --random-source: read
refused:
  --compress-program=: runs-code starts a program
  --files0-from=: unknown-value takes file names from data
  -T|--temporary-directory=: unknown-value makes files with names of its own
operands: read... stdio
output: {is: input-lines, allowing: -b -d -f -g -i -M -h -n -R -r -V -s -u -k -t}
examples:
  read-only:
    - sort -t, -k2,2 -r data.csv
    - find src -type f | sort | xargs wc -l
  confined: [sort -o sorted.csv data.csv, sort data.csv --out=sorted.csv]
  unproven:
    - sort -ro../made data.csv
    - sort data.csv --o ../made
    - sort --compress=bin/tool data.csv
    - cd dashes && sort *
