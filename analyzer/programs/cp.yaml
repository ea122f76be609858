style: gnu
reads-input: -i
flags: >
  -a|--archive -r|-R|--recursive -f|--force -i|--interactive -n|--no-clobber -u|--update -p
  -v|--verbose -d -P|--no-dereference -T|--no-target-directory -x|--one-file-system --reflink[=]
values: -t|--target-directory
# BSD's -r follows links; -R doesn't.
linux-only: -r -d -t -T -u
handler: cp
traits: no-prefix
synonyms: {-a: -a -r}
examples:
  confined:
    - cp README.md made
    - cp -p README.md data.csv docs
    - cp src/*.c inlink/lib/
    - cp -r src made
    - cp -a src/. docs
    - cp -P outfile made
    - cp -t docs README.md
  unproven:
    - cp outfile made
    - cp -r src/. src/lib
    - cp README.md outfile
    - cp README.md hard.txt
    - cp README.md outlink
    - cp -rL links made
    - cp -r nested made
    - cp -r . ../made
    - cp -l README.md made
    - cp -P outfile made && cat made
    - mkdir -p a/links && touch a/links/out.txt && cp -r a/links .
