style: gnu
flags: >
  --normal -q|--brief -s|--report-identical-files -c --context[=] -u --unified[=] -e|--ed -n|--rcs
  -y|--side-by-side --left-column --suppress-common-lines -p|--show-c-function -t|--expand-tabs
  -T|--initial-tab --suppress-blank-empty -r|--recursive --no-dereference -N|--new-file
  --unidirectional-new-file -i|--ignore-case -E|--ignore-tab-expansion -Z|--ignore-trailing-space
  -b|--ignore-space-change -w|--ignore-all-space -B|--ignore-blank-lines -a|--text
  --strip-trailing-cr -d|--minimal --speed-large-files --color[=] -NUM
values: >
  -C -U -W|--width -F|--show-function-line -L|--label --tabsize -S|--starting-file
  -I|--ignore-matching-lines -D|--ifdef --line-format --old-line-format --new-line-format
  --unchanged-line-format --old-group-format --new-group-format --changed-group-format
  --unchanged-group-format --horizon-lines --palette
options:
  # A file is still opened if the other operand is a file of that name.
  -x|--exclude: skip-folders
  -X|--exclude-from: read stdio
  --from-file --to-file: read stdio recursive follow-below
refused:
  -l|--paginate: runs-code starts pr
# Even without -r, diff opens the files in a folder, and follows the links there.
operands: read... stdio recursive follow-below
traits: single-purpose
examples:
  read-only: [diff -u src/main.c src/util.c, diff -rq src docs, diff README.md - <data.csv]
  unproven:
    - diff README.md outfile
    - diff -N links docs
    - diff --from-file=../notes.txt README.md
