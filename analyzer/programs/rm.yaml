style: gnu
reads-input: -i -I --interactive
flags: >
  -f|--force -i -I --interactive[=] --one-file-system --preserve-root[=] -r|-R|--recursive
  -d|--dir -v|--verbose
operands:
  role: delete... no-follow
  with: {-r: recursive}
traits: no-prefix deletes
spellings: {"*": --no-preserve-root}
examples:
  confined: [rm README.md, rm -rf build links, rm outfile, rm -- dashes/-o]
  unproven: [rm ../notes.txt, rm -r outlink/, rm -rf .git, rm -rf ., rm --no-preserve-root build]
