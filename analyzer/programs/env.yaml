style: gnu options-first
flags: -0|--null -v|--debug
values: -u|--unset
options: {-C|--chdir: folder}
linux-only: -C
refused:
  -i|--ignore-environment: variable drops variables that programs obey
  -S|--split-string=: runs-code makes a command out of one word
handler: env
traits: launcher
examples:
  read-only: [env LC_ALL=C TZ=UTC ls, env -C src cat ../README.md]
  unproven: [env, env PATH=bin ls, env LD_PRELOAD=x ls, env -S 'cat ../notes.txt', env -C .. cat notes.txt]
