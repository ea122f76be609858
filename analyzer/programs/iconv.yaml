style: gnu
flags: -c -l|--list -s|--silent
# A name with a slash, other than //TRANSLIT and its like, is the path of a character map.
options:
  -f|--from-code: name
  -t|--to-code: name
  -o|--output: write stdio
environment: GCONV_PATH
operands: read... stdio
examples:
  read-only: [iconv -f utf-8 -t latin1 README.md]
  confined: [iconv -f utf-8 -t utf-16 -o made README.md]
  unproven: [iconv -f ../notes.txt -t utf-8 README.md]
