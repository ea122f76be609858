style: gnu
flags: >
  -c|--count -d|--repeated -D --all-repeated[=] --group[=] -i|--ignore-case -u|--unique
  -z|--zero-terminated
values: -f|--skip-fields -s|--skip-chars -w|--check-chars
# BSD's takes the rest of a cluster as its value.
linux-only: -D
# +2 is an option, after which the next operand is the input.
operands: ["read=[!+]* stdio", write stdio]
output: {is: input-lines, allowing: -d -D -i -u -f -s -w}
examples:
  read-only: [uniq -c data.csv, sort data.csv | uniq -d]
  confined: [uniq data.csv unique.csv]
  unproven: [uniq data.csv ../made, uniq outfile, uniq +2 data.csv]
