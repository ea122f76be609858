style: anywhere detached greedy
reads-input: never
flags: >
  -a -d -l -f -x --ignore-case --matchdirs --metafirst --prune --noreport -q -N -Q -p
  -u -g -s -h --si --du -D -F --inodes --device -v -t -c -U -r --dirsfirst --filesfirst -i -A -S
  -n -C -X -J --version --help
values: -P -I --charset --filelimit --timefmt --sort
options:
  -L: max-depth
  -o: write
refused:
  -R: unknown-option writes a page in each folder
  --fromfile: unknown-option reads its operands as files
  --gitignore: unknown-option reads each operand that is a file, and ignore files in other folders
operands:
  role: list... recursive default=.
  with: {-l: follow-below}
traits: single-purpose
examples:
  read-only: [tree src, tree -aL 2 -I build, tree links --dirsfirst]
  confined: [tree -o listing.txt src]
  unproven: [tree .., tree -l links, tree -Po x ../made src, tree -R -L 1, tree --gitignore .env]
