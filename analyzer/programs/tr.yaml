style: gnu options-first
flags: -c|-C|--complement -d|--delete -s|--squeeze-repeats -t|--truncate-set1
operands: text...
examples:
  read-only: [tr a-z A-Z <README.md, tr -d '\n' <data.csv]
