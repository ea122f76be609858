other-names: fdfind
style: anywhere
reads-input: never
startup: .gitignore .ignore .fdignore .git ~/.gitconfig ~/.config/git ~/.config/fd /sys/fs/cgroup
flags: >
  -H|--hidden -I|--no-ignore --no-ignore-vcs -u|--unrestricted -s|--case-sensitive -i|--ignore-case
  -g|--glob --regex -F|--fixed-strings -a|--absolute-path -L|--follow -p|--full-path -0|--print0
  -1 -q|--quiet --prune --one-file-system -h|--help -V|--version
values: >
  -d|--max-depth --min-depth --exact-depth -t|--type -e|--extension -E|--exclude -c|--color
  -j|--threads -S|--size --changed-within --changed-before --max-results
handler: fd
options: {--ignore-file: read, -x|--exec: rest, -X|--exec-batch: rest}
refused:
  -l|--list-details: runs-code starts a program
operands:
  - text
  - role: list... recursive ignore-files default=.
    with: {-L: follow-below}
traits: runs-per-file
examples:
  read-only: [fdfind -e c, fdfind -t f main src, fdfind -e c -x wc -l,
              fdfind -e py -X grep -n def]
  confined: [fdfind -e h -x touch]
  unproven: [fdfind . .., fdfind -L . links, fdfind -e c -x bin/tool, fdfind -e c -e -xbin/tool]
