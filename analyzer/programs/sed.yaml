other-names: gsed
style: gnu
flags: >
  -n|--quiet|--silent -E|-r|--regexp-extended -s|--separate -u|--unbuffered
  -z|--null-data|--zero-terminated -b|--binary -i|--in-place[=] --follow-symlinks --sandbox
  --posix --debug
values: -e|--expression -l|--line-length
options:
  -f|--file: read stdio
linux-only: -l
handler: sed
traits: no-prefix
examples:
  read-only:
    - sed -n '1,4p;$=' src/main.c
    - sed -E -e 's/[/]w x/y/' -e ':a;N;$!ba' README.md
    - sed '1a w ../made' README.md
    - sed '1r data.csv' README.md
    - sed -n '/TODO/w /dev/stdout' README.md
    - find src -name '*.c' | sed -n 1p | xargs cat
  confined:
    - sed -i 's/a/b/' src/*.c
    - sed -i.bak 1d README.md
    - sed -n 's/a/b/w made' README.md
    - sed --in-place= 1d hard.txt
  unproven:
    - sed '1e date' README.md
    - sed -n '{p};w .git/config' README.md
    - sed ':a w ../made' README.md
    - sed -i'../*' p README.md
    - sed -i.bak p hard.txt
    - sed -ijson p .mcp.
    - sed -i p outfile
    - sed p README.md --expr='w ../made'
    - sed "$(cat script.sed)" README.md
    - echo 'e date' | sed -f - README.md
    - echo 'e date' >made; sed -f made README.md
    - find src -name '*.c' | sed 's/.*/.env/' | xargs cat
