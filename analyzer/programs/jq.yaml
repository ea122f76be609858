style: anywhere detached greedy
handler: jq
startup: ~/.jq
flags: >
  -c|--compact-output -n|--null-input -e|--exit-status -s|--slurp -r|--raw-output -j|--join-output
  --raw-output0 -a|--ascii-output -R|--raw-input -C|--color-output -M|--monochrome-output
  -S|--sort-keys --tab --unbuffered --stream --stream-errors --seq -f|--from-file --args --jsonargs
  -h|--help -V|--version
values: --indent
options:
  --arg --argjson: [text, text]
  --slurpfile --rawfile --argfile: [text, read]
traits: single-purpose
examples:
  read-only:
    - jq . package.json
    - jq -r --arg k name '.[$k], .env, "env"' package.json
    - jq -n '$ARGS.positional' --args ../notes.txt
    - jq -n --slurpfile p package.json '$p'
  unproven:
    - jq . outfile
    - jq -n env
    - jq -n '"\($ENV.TOKEN)"'
    - jq -n 'import "../notes" as $n; $n'
    - jq -n --rawfile a ../notes.txt '$a'
    - jq -f ../notes.txt package.json
    - jq . ../notes.txt --args x
