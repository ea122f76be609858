style: gnu
# "-x" and its like are modes.
reads-input: never
flags: -c|--changes -f|--silent|--quiet -v|--verbose -R|--recursive -r[=] -w[=] -x[=]
options: {--reference: inspect}
operands:
  - {role: text, unless: -r -w -x --reference}
  - role: write... metadata
    with: {-R: recursive}
traits: no-prefix
examples:
  confined: [chmod +x src/main.c, chmod -x bin/tool, chmod -R u+w src, chmod 644 README.md]
  unproven: [chmod 600 outfile, chmod -w ../notes.txt, chmod -R 777 ., chmod 600 hard.txt]
