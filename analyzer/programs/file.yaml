style: gnu
flags: >
  -b|--brief -i|--mime --extension --mime-type --mime-encoding -k|--keep-going -L|--dereference
  -h|--no-dereference -n|--no-buffer -N|--no-pad -0|--print0 -r|--raw -v -E
values: -e|--exclude -F|--separator
environment: MAGIC
startup: ~/.magic ~/.magic.mgc /etc/magic /etc/magic.mgc
refused:
  -f|--files-from=: unknown-value takes file names from data
  -z|--uncompress -Z|--uncompress-noreport: runs-code starts other programs
  -C|--compile -m|--magic-file=: unknown-option reads or writes magic files
# Whether a link is followed by default differs between systems.
operands: read... stdio
traits: searches
examples:
  read-only: [file README.md, file -b --mime-type src/main.c]
  unproven: [file -L outfile, file -f paths.txt, file -C -m README.md]
