style: gnu
flags: -e|--echo -r|--repeat -z|--zero-terminated
values: -i|--input-range -n|--head-count
options: {-o|--output: write, --random-source: read}
operands:
  role: read... stdio
  with: {-e: text}
output: {is: input-lines, allowing: -n}
examples:
  read-only: [shuf -n 1 data.csv, shuf -e a ../b, shuf -i 1-3]
  confined: [shuf -o made data.csv]
  unproven: [shuf -o ../made data.csv, shuf outfile]
