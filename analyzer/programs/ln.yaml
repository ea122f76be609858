style: gnu
reads-input: never
flags: -s|--symbolic -f|--force -n|--no-dereference -v|--verbose -T|--no-target-directory
values: -t|--target-directory
handler: ln
traits: no-prefix
examples:
  confined: [ln -s README.md made && cat made, ln -sfn docs inlink, ln README.md made, ln -s ../README.md docs]
  unproven: [ln ../notes.txt made, ln .env made, ln -s src outlink, ln -s src .vscode, ln -s .. up && cat up/notes.txt]
