aliases: dir vdir
style: gnu
reads-input: never
flags: >
  -1 -a|--all -A|--almost-all --author -b|--escape -B|--ignore-backups -c -C --color[=]
  -d|--directory -D|--dired -f -F --classify[=] --file-type --full-time -g
  --group-directories-first -G|--no-group -h|--human-readable --si -H|--dereference-command-line
  --dereference-command-line-symlink-to-dir -i|--inode -k|--kibibytes -l -L|--dereference -m
  -n|--numeric-uid-gid -N|--literal -o -p -q|--hide-control-chars --show-control-chars
  -Q|--quote-name -r|--reverse -R|--recursive -s|--size -S -t -u -U -v -x -X -Z|--context --zero
values: >
  --block-size --format --hide --indicator-style -I|--ignore --quoting-style --sort --time
  --time-style -T|--tabsize -w|--width
linux-only: -D -I -T -w
operands:
  role: list... skip-hidden default=.
  with:
    -a -A -f: hidden
    -l: no-follow
    # Another format cancels -l.
    -1 -C -f -m -x --format --zero: follow
    -d: inspect no-follow
    -H --dereference-command-line-symlink-to-dir: follow
    -R: recursive hidden
    # -L looks at what each entry points to.
    -L: list follow recursive follow-below hidden
traits: single-purpose
examples:
  read-only:
    - ls
    - ls -la src docs
    - ls -lh outlink
    - ls -d outlink
    - ls -R src --color=never
    - ls -lt --time-style long-iso
  unproven: [ls .., ls outlink, ls -l outlink/, ls -lf outlink, ls -lL links, ls -RL links]
