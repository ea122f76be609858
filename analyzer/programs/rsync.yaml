style: anywhere
handler: remote_copy
flags: >
  -a|--archive -v|--verbose -z|--compress -r|--recursive -l|--links -L|--copy-links -p|--perms
  -t|--times -g|--group -o|--owner -D -h|--human-readable -P --progress --partial -n|--dry-run
  -u|--update -c|--checksum -q|--quiet -R|--relative -H|--hard-links -A|--acls -X|--xattrs
  -i|--itemize-changes -m|--prune-empty-dirs -x|--one-file-system --stats --ignore-existing
  --size-only --list-only -S|--sparse --inplace --numeric-ids
  --delete --delete-after --delete-before --delete-during --delete-excluded --remove-source-files
values: --exclude --include -f|--filter --bwlimit --timeout --chmod --info
options: {--exclude-from --include-from: read stdio}
refused:
  -e|--rsh= --rsync-path=: runs-code starts a program
  --files-from=: unknown-value takes file names from data
unproven: unknown-value writes to names that it finds
traits: no-prefix
login: {kind: ssh}
synonyms: {-a: -r -l -p -t -g -o -D, --del: --delete-during}
examples:
  unproven: [rsync -a --delete src/ build/, 'rsync -az src example.org:src']
