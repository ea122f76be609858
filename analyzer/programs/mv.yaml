style: gnu
reads-input: -i
flags: >
  -f|--force -i|--interactive -n|--no-clobber -u|--update -v|--verbose -T|--no-target-directory
values: -t|--target-directory
handler: mv
traits: no-prefix moves
examples:
  confined: [mv README.md made, mv README.md data.csv, mv src docs, mv outfile made, mv src/*.c docs/]
  unproven:
    - mv README.md outlink
    - mv ../notes.txt .
    - mv nested made
    - mv .env made
    - mv docs .vscode
    - mv links made && cat made/out.txt
    - mv hard.txt made && echo x >> made
    - cd src/lib && mv ../lib ../../lib && cat ../../notes.txt
