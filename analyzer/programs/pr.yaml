style: gnu
flags: >
  -NUM -a|--across -c|--show-control-chars -d|--double-space -e|--expand-tabs[=] -F|-f|--form-feed
  -i|--output-tabs[=] -J|--join-lines -m|--merge -n|--number-lines[=] -r|--no-file-warnings
  -s|--separator[=] -S|--sep-string[=] -t|--omit-header -T|--omit-pagination -v|--show-nonprinting
values: >
  --columns --pages -D|--date-format -h|--header -l|--length -N|--first-line-number -o|--indent
  -w|--width -W|--page-width
# BSD's takes the next word as the value of these.
linux-only: -e -i -n -s
operands: read... stdio
examples:
  read-only: [pr -2 -t README.md]
  unproven: [pr -n outfile]
