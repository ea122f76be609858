aliases: egrep fgrep
style: gnu
starts: grep
handler: grep
environment: GREP_OPTIONS
flags: >
  -E|--extended-regexp -F|--fixed-strings -G|--basic-regexp -P|--perl-regexp -i|--ignore-case
  --no-ignore-case -w|--word-regexp -x|--line-regexp -z|--null-data -s|--no-messages
  -v|--invert-match -V -b|--byte-offset -n|--line-number --line-buffered -H|--with-filename
  -h|--no-filename -o|--only-matching -q|--quiet|--silent -a|--text -I -r|--recursive
  -R|--dereference-recursive -L|--files-without-match -l|--files-with-matches -c|--count
  -T|--initial-tab -Z|--null -NUM --no-group-separator --color|--colour[=] -U|--binary
values: >
  -e|--regexp -m|--max-count --label --binary-files -B|--before-context -A|--after-context -C
  --context --group-separator
options:
  -f|--file: read stdio
  -d|--directories: text=read|skip
  -D|--devices: text=skip
  --include: only-files
  --exclude: skip-files
  --exclude-dir: skip-folders
  # Its patterns may come before an --include, which then narrows nothing.
  --exclude-from: read+skip-files
linux-only: --context
operands:
  - {role: text, unless: -e -f}
  - role: read... stdio
    with:
      -r: recursive default=.
      -R: recursive follow-below default=.
output: {is: input-lines, allowing: -E -F -G -P -i -w -x -s -v -a -e -m --line-buffered}
traits: single-purpose searches
examples:
  read-only:
    - grep -n TODO README.md
    - grep -rn -A2 -e TODO -e add src
    - grep -r inside links
    - grep -r --include='*.c' add
    - grep -r --exclude=.env --exclude-dir=.git TOKEN .
    - grep -f paths.txt README.md
    - grep ../notes.txt README.md
    - find src -type f | grep -v util | xargs cat
  unproven:
    - grep -e x ../notes.txt
    - grep ../notes.txt -e x
    - grep -f ../notes.txt README.md
    - grep -r TOKEN
    - grep -R CANARY links
    - grep -d recurse TOKEN .
    - grep -r --exclude=x --include='*.c' TOKEN .
    - grep -r --exclude=.env --include='.e*' TOKEN .
    - find src -type f | grep -o '\.*' | xargs cat
