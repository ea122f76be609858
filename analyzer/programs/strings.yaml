style: gnu
flags: -a|--all -f|--print-file-name -w|--include-all-whitespace -o -NUM
# Any word that starts with @ names a file of more arguments.
options:
  -n|--bytes -t|--radix -e|--encoding: text=[!@]*
operands: read...=[!@]*
examples:
  read-only: [strings -n 2 build/out.o]
  unproven: [strings @paths.txt, strings outfile]
