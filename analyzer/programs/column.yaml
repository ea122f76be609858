style: gnu
flags: >
  -t|--table -d|--table-noheadings -e|--table-header-repeat -L|--keep-empty-lines -J|--json
  -x|--fillrows
values: >
  -O|--table-order -N|--table-columns -l|--table-columns-limit -H|--table-hide -R|--table-right
  -T|--table-truncate -W|--table-wrap -c|--output-width -o|--output-separator -s|--separator
operands: read...
examples:
  read-only: ["column -ts, data.csv"]
  unproven: [column -t outfile]
