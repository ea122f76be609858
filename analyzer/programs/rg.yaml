# Not greedy everywhere: the handler knows where.
style: anywhere greedy
handler: rg
environment: RIPGREP_CONFIG_PATH
startup: .gitignore .ignore .rgignore .git ~/.gitconfig ~/.config/git /sys/fs/cgroup
flags: >
  --binary --block-buffered -b|--byte-offset -s|--case-sensitive --column --no-column -c|--count
  --count-matches --crlf --files -l|--files-with-matches --files-without-match -F|--fixed-strings
  -L|--follow --no-follow --glob-case-insensitive --heading --no-heading -.|--hidden --no-hidden
  -i|--ignore-case --include-zero -v|--invert-match --json --line-buffered -n|--line-number
  -x|--line-regexp --max-columns-preview --mmap --no-mmap -U|--multiline --multiline-dotall
  --no-config -I|--no-filename --no-ignore --no-ignore-dot --no-ignore-exclude --no-ignore-files
  --no-ignore-global --no-ignore-messages --no-ignore-parent --no-ignore-vcs -N|--no-line-number
  --no-messages --no-require-git --no-unicode -0|--null --null-data --one-file-system
  -o|--only-matching --passthru -P|--pcre2 --pcre2-version -p|--pretty -q|--quiet -S|--smart-case
  --sort-files --stats -a|--text --trim --type-list -u|--unrestricted --vimgrep -H|--with-filename
  -w|--word-regexp -h|--help -V|--version
values: >
  -A|--after-context -B|--before-context -C|--context --color --colors --context-separator
  --dfa-size-limit -E|--encoding --engine --field-context-separator --field-match-separator
  -g|--glob --iglob -M|--max-columns -m|--max-count -d|--max-depth|--maxdepth --max-filesize
  --path-separator --regex-size-limit -e|--regexp -r|--replace --sort --sortr -j|--threads
  -t|--type -T|--type-not --type-add
options:
  -f|--file: read stdio
  --ignore-file: read
refused:
  --pre= --hostname-bin= -z|--search-zip: runs-code starts other programs
traits: searches
examples:
  read-only:
    - rg -n 'add\(' src
    - rg TODO .
    - rg -g '*.{c,h}' -g '!build' add .
    - rg -t py --hidden return .
    - rg --files
    - rg -e --pre -g -x src
    - rg inside links
    - cat README.md | rg -e TODO
  unproven:
    - rg TODO ..
    - rg -e x outfile
    - rg -L CANARY links
    - rg -uu TOKEN .
    - rg -g '*' TOKEN .
    - rg -g '.e*' TOKEN .
    - rg -t sh TOKEN .
    - rg --pre bin/tool x src
    - rg -f=../notes.txt src
    - rg --file==../notes.txt src
    - rg -t c -t --pre=bin/tool main src
    - rg -T c -T -uu TOKEN
    - rg -e CANARY -t c -t -- -e .env src
    - echo '!.env' >.ignore && rg TOKEN .
