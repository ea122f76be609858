other-names: gawk mawk nawk
style: options-first greedy
flags: --version
values: -F -v
options:
  -f: read stdio
environment: AWKPATH GAWK_PERSIST_FILE
handler: awk
traits: no-prefix
aliases: '*awk'
examples:
  read-only:
    - awk -F, -v n=1 'NR > n { print ($1 > 1), $2 / 2 }' data.csv
    - awk '{ sub(/[^/]*$/, ""); print }' kind=path paths.txt
    - awk 'BEGIN { while ((getline line < "data.csv") > 0) print line > "/dev/stderr" }'
  confined:
    - awk '{ print $1 >> "made" }' data.csv
  unproven:
    - awk '{ print | "sh" }' data.csv
    - awk '{ print > "made" $1 }' data.csv
    - awk '{ print > "outfile" }' data.csv
    - awk 'BEGIN { ARGV[1] = ".env" } 1' data.csv
    - awk 'BEGIN { print ENVIRON["TOKEN"] }'
    - awk '@load "filefuncs"'
    - awk -i inplace 1 data.csv
    - awk 1 .env
