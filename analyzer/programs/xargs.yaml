style: gnu options-first
flags: -0|--null -r|--no-run-if-empty -t|--verbose -x|--exit -i|--replace[=]
values: -I -L -n|--max-args -P|--max-procs -s|--max-chars -d|--delimiter
options: {-a|--arg-file: read}
handler: xargs
traits: launcher
examples:
  read-only:
    - find src -name '*.c' | xargs grep -n TODO
    - find src -type f -print0 | xargs -0 -n1 wc -l
    - echo README.md | xargs -I{} head -1 {}
    - ls | xargs
  confined: ["find build -name '*.o' | xargs rm"]
  unproven:
    - xargs cat < paths.txt
    - echo "'../notes.txt'" | xargs cat
    - echo notes.txt | xargs -I{} cat ../{}
    - find links | xargs cat
