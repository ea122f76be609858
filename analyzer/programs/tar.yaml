style: gnu old-style
handler: tar
starts: gzip bzip2 lbzip2 xz lzma zstd lzip lzop compress
environment: TAR_OPTIONS TAR_READER_OPTIONS TAR_WRITER_OPTIONS GZIP BZIP2 XZ_OPT XZ_DEFAULTS
flags: >
  -c|--create -t|--list -x|--extract|--get -O|--to-stdout -v|--verbose -z|--gzip|--gunzip -j|--bzip2
  -J|--xz --zstd -h|--dereference -p|--preserve-permissions -k|--keep-old-files -m|--touch
  --numeric-owner --no-same-owner --one-file-system --wildcards --totals[=] --null --no-recursion
values: -f|--file -C|--directory --exclude --strip-components --sort
refused:
  -T|--files-from=: unknown-value takes file names from data
  -I|--use-compress-program= --to-command= --checkpoint-action= -F|--info-script=: >-
    runs-code starts a program
  --checkpoint[=] -P|--absolute-names -r|--append -u|--update --remove-files: >-
    unknown-option is not described
traits: no-prefix
examples:
  read-only: [tar cf - src | tar tvf -, tar -czf - -C src lib | wc -c]
  confined: [tar czf made.tgz src links, tar -cf made.tar -C src . && tar -tf made.tar]
  unproven:
    - tar -cf ../made.tar src
    - tar cf made.tar .
    - tar chf made.tar links
    - tar cf made.tar src -C .. notes.txt
    - tar cf made.tar '\056\056/notes.txt'
    - tar tf host:made.tar
    - tar xf made.tar
    - tar cf made.tar -T paths.txt
