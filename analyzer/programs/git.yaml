# Only the words are described here. What a subcommand reads or changes depends on the repository,
# and on which form of it is used: analyzer/handlers/git/git.c decides that.
# Not greedy everywhere: the handler knows where.
style: anywhere greedy
handler: git
environment: >
  GIT_DIR GIT_WORK_TREE GIT_COMMON_DIR GIT_INDEX_FILE GIT_OBJECT_DIRECTORY
  GIT_ALTERNATE_OBJECT_DIRECTORIES GIT_REFERENCE_BACKEND GIT_CONFIG GIT_EXTERNAL_DIFF
  GIT_ICASE_PATHSPECS
starts: git-lfs less
startup: >
  /etc/gitconfig /etc/gitattributes ~/.gitconfig ~/.config/git/config ~/.config/git/ignore
  ~/.config/git/attributes .git HEAD .gitignore .gitattributes .gitmodules .mailmap
flags: >
  -P|--no-pager --no-optional-locks --no-replace-objects --no-lazy-fetch --no-advice
  --literal-pathspecs --glob-pathspecs --noglob-pathspecs -v|--version --exec-path
values: -c
options:
  -C: folder
refused:
  -p|--paginate: runs-code starts a pager
  -h|--help: runs-code may start a manual viewer
  --git-dir= --work-tree= --namespace= --bare: git-config uses a repository that isn't checked
  --config-env=: git-config may make git start a program

groups:
  diff:
    flags: >
      -p|-u|--patch -s|--no-patch -U|--unified[=] -W|--function-context --raw --patch-with-raw
      --patch-with-stat --numstat --shortstat --dirstat|-X[=] --cumulative --dirstat-by-file[=]
      --check --summary --name-only --name-status --stat[=] --compact-summary --binary --full-index
      --color[=] --no-color -z --abbrev[=] --no-abbrev --no-prefix --default-prefix
      -B|--break-rewrites[=] -M|--find-renames[=] -C|--find-copies[=] -D|--irreversible-delete
      --find-copies-harder --no-renames --rename-empty --no-rename-empty --follow --minimal
      -w|--ignore-all-space -b|--ignore-space-change --ignore-space-at-eol --ignore-cr-at-eol
      --ignore-blank-lines --indent-heuristic --no-indent-heuristic --patience --histogram
      --word-diff[=] --color-words[=] --color-moved[=] --no-color-moved --no-color-moved-ws
      --relative[=] --no-relative -a|--text -R --exit-code --quiet --no-ext-diff --no-textconv
      --ignore-submodules[=] --ita-invisible-in-index --ita-visible-in-index --pickaxe-all
      --pickaxe-regex
    values: >
      --stat-width --stat-name-width --stat-graph-width --stat-count --ws-error-highlight
      --src-prefix --dst-prefix --line-prefix --inter-hunk-context --output-indicator-new
      --output-indicator-old --output-indicator-context -l -I|--ignore-matching-lines
      --diff-algorithm --anchored --word-diff-regex --color-moved-ws -S -G --rotate-to --skip-to
      --find-object --diff-filter
    options:
      -O: read
      --output: write
    refused:
      --output: unknown-option writes to a file, in a folder that differs between versions
      --ext-diff --textconv: runs-code starts the programs that git is configured with
      --submodule: runs-code may start git in a submodule that isn't checked
  revisions:
    flags: >
      -NUM --all --branches[=] --tags[=] --remotes[=] --reflog --not --no-walk[=] --do-walk
      --first-parent --exclude-first-parent-only --ancestry-path[=] -g|--walk-reflogs --topo-order
      --date-order --author-date-order --reverse --simplify-merges --simplify-by-decoration
      --parents --children --dense --sparse --remove-empty --merges --no-merges --min-parents[=]
      --max-parents[=] --no-min-parents --no-max-parents --boundary --left-right --left-only
      --right-only --cherry --cherry-mark --cherry-pick --count --full-history --show-pulls
      --ignore-missing --all-match --invert-grep --basic-regexp -E|--extended-regexp
      -i|--regexp-ignore-case -F|--fixed-strings -P|--perl-regexp --pretty[=] --format[=] --oneline
      --graph --no-graph --abbrev-commit --no-abbrev-commit --relative-date --expand-tabs[=]
      --no-expand-tabs --notes[=] --show-notes[=] --no-notes --no-show-signature
      --show-linear-break[=] --log-size
    values: >
      -n|--max-count --skip --since|--after --until|--before --since-as-filter --max-age --min-age
      --author --committer --grep --grep-reflog --glob --exclude --date --encoding
    refused:
      --show-signature: runs-code starts gpg
  history:
    flags: -c --cc --dd -m -r -t --root --full-diff --no-diff-merges --combined-all-paths
    options:
      --diff-merges: text=off|none|1|first-parent|m|separate|c|combined|cc|dense-combined
    refused:
      --remerge-diff: runs-code starts merge drivers
  log:
    flags: >
      -q --source --use-mailmap|--mailmap --no-use-mailmap|--no-mailmap --decorate[=] --no-decorate
      --clear-decorations
    values: --decorate-refs --decorate-refs-exclude -L
  # git takes the next word for the commit, if there is one. Here that word is an operand.
  refs:
    flags: >
      --contains[=] --no-contains[=] --merged[=] --no-merged[=] --color[=] --no-color
      -i|--ignore-case --omit-empty
    values: --sort --format --points-at
  config:
    flags: >
      --global --system --local --worktree -z|--null --name-only --show-origin --show-scope --bool
      --int --bool-or-int --bool-or-str --path --expiry-date --no-includes --fixed-value
    values: -t|--type --default
    options:
      --file|-f: read stdio
  pathspecs:
    flags: --pathspec-file-nul
    options:
      --pathspec-from-file: read stdio
  merging:
    flags: >
      --continue --abort --skip --quit -q|--quiet -v|--verbose --signoff --no-gpg-sign
      -S|--gpg-sign[=] --no-verify --verify --no-edit --autostash --no-autostash --ff --no-ff
      --ff-only --stat --no-stat --commit --no-commit --squash --allow-unrelated-histories
      --allow-empty --rerere-autoupdate
    values: -X|--strategy-option --cleanup
    options:
      --strategy: text=ort|recursive|resolve|octopus|ours|subtree
  switching:
    flags: >
      -q|--quiet -f|--force -m|--merge -d|--detach -t|--track[=] --no-track --guess --no-guess
      --progress --no-progress --no-recurse-submodules --ignore-other-worktrees
    values: --orphan --conflict
  transfer:
    flags: >
      -q|--quiet -v|--verbose --progress --no-progress -4|--ipv4 -6|--ipv6 --tags --no-tags
      --recurse-submodules[=] --no-recurse-submodules
    refused:
      --upload-pack= --receive-pack= --exec=: runs-code names a program to start
  fetching:
    flags: >
      --all -t -p|--prune -f|--force --dry-run --unshallow --update-shallow -a|--append -k|--keep
    values: --depth --deepen --shallow-since --shallow-exclude --refmap -j|--jobs

subcommands:
  status:
    flags: >
      -v|--verbose -s|--short -b|--branch --no-branch --show-stash --ahead-behind --no-ahead-behind
      --porcelain[=] --long -z|--null -u|--untracked-files[=] --ignored[=] --ignore-submodules[=]
      --column[=] --no-column --renames --no-renames -M|--find-renames[=]
  diff:
    use: diff
    flags: --cached|--staged --merge-base --no-index --base --ours --theirs -c --cc
  log: {use: diff revisions history log}
  show: {use: diff revisions history log}
  diff-tree: {use: diff revisions history, flags: --no-commit-id --always --merge-base -v}
  diff-index: {use: diff, flags: --cached --merge-base}
  diff-files: {use: diff, flags: -q}
  range-diff: {use: diff, flags: --no-dual-color --left-only --right-only, values: --creation-factor}
  rev-list:
    use: revisions
    flags: >
      --abbrev[=] --no-abbrev --quiet --objects --object-names --no-object-names --header
      --timestamp --commit-header --no-commit-header --disk-usage[=]
  shortlog:
    use: revisions
    flags: -c|--committer -n|--numbered -s|--summary -e|--email -w[=]
    values: --group --max-count
  reflog:
    use: diff revisions history log
    subcommands:
      show: {use: diff revisions history log}
      exists: {}
      list: {}
      expire|delete|drop|write: {style: raw}
  blame|annotate:
    flags: >
      --incremental -b --root --show-stats --no-progress -f|--show-name -n|--show-number
      -p|--porcelain --line-porcelain -c -t -l -s -e|--show-email -w --color-lines --color-by-age
      --minimal -C[=] -M[=] --abbrev[=] --first-parent --reverse --no-textconv
    values: -L --ignore-rev --date --since --encoding
    options:
      -S --ignore-revs-file: read
      --contents: read stdio
  grep:
    flags: >
      --cached --no-index --untracked --exclude-standard --no-exclude-standard -v|--invert-match
      -i|--ignore-case -w|--word-regexp -a|--text -I --no-textconv -r|--recursive --no-recursive
      -E|--extended-regexp -G|--basic-regexp -F|--fixed-strings -P|--perl-regexp -n|--line-number
      --column -h -H --full-name -l|--files-with-matches|--name-only -L|--files-without-match
      -z|--null -o|--only-matching -c|--count --color[=] --no-color --break --heading -NUM
      -p|--show-function -W|--function-context --and --or --not -q|--quiet --all-match
      --no-recurse-submodules
    values: >
      -e -C|--context -B|--before-context -A|--after-context -m|--max-count --max-depth --threads
    options:
      -f: read stdio
    refused:
      -O|--open-files-in-pager --textconv: runs-code starts another program
  describe:
    flags: >
      --contains --debug --all --tags --long --first-parent --abbrev[=] --exact-match --always
      --dirty[=] --broken[=]
    values: --candidates --match --exclude
  rev-parse:
    flags: >
      --verify -q|--quiet --short[=] --sq --not --symbolic --symbolic-full-name --abbrev-ref[=]
      --all --branches[=] --tags[=] --remotes[=] --glob[=] --exclude[=] --disambiguate[=]
      --revs-only --no-revs --flags --no-flags --show-toplevel --show-prefix --show-cdup --git-dir
      --absolute-git-dir --git-common-dir --is-inside-git-dir --is-inside-work-tree
      --is-bare-repository --is-shallow-repository --show-object-format[=] --show-ref-format
      --path-format[=] --local-env-vars --since[=] --until[=]
    values: --git-path
  merge-base: {flags: -a|--all --octopus --independent --is-ancestor --fork-point}
  ls-files:
    flags: >
      -z -t -v -f -c|--cached -d|--deleted -m|--modified -o|--others -i|--ignored -s|--stage
      -k|--killed -u|--unmerged --directory --no-empty-directory --resolve-undo --exclude-standard
      --full-name --error-unmatch --abbrev[=] --debug --deduplicate --sparse
    values: -x|--exclude --with-tree
    options:
      -X|--exclude-from: read
  ls-tree:
    flags: >
      -d -r -t -z -l|--long --name-only --name-status --object-only --full-name --full-tree
      --abbrev[=]
    values: --format
  cat-file:
    flags: >
      -e -p -t -s -z -Z --batch[=] --batch-check[=] --batch-all-objects --buffer --unordered
      --use-mailmap|--mailmap
    refused:
      --textconv --filters: runs-code starts the programs that git is configured with
  for-each-ref:
    use: refs
    flags: -s|--shell -p|--perl --python --tcl --include-root-refs
    values: --count --exclude
  show-ref:
    flags: >
      --tags --heads|--branches --exists --verify --head -d|--dereference -s|--hash[=] --abbrev[=]
      -q|--quiet
  name-rev:
    flags: --name-only --tags --all --annotate-stdin --no-undefined --always
    values: --refs --exclude
  check-ignore: {flags: -q|--quiet -v|--verbose --stdin -z -n|--non-matching --no-index}
  check-attr: {flags: -a|--all --cached --stdin -z, values: --source}
  check-mailmap: {flags: --stdin}
  check-ref-format:
    flags: --branch --normalize --allow-onelevel --no-allow-onelevel --refspec-pattern
  fsck:
    flags: >
      --full --no-full --unreachable --dangling --no-dangling --root --tags --cache --no-reflogs
      --strict --connectivity-only --name-objects --progress --no-progress -v|--verbose
    refused: {--lost-found: unknown-option writes files in .git}
  count-objects: {flags: -v|--verbose -H|--human-readable}
  cherry: {flags: "-v|--verbose --abbrev[=]"}
  show-branch:
    flags: >
      -a|--all -r|--remotes --color[=] --no-color --more[=] --list --no-name --current --sha1-name
      --merge-base --independent --topo-order --date-order --topics --sparse -g|--reflog[=]
  version: {flags: --build-options}

  # Some forms of these only list.
  branch:
    use: refs
    flags: >
      -l|--list -a|--all -r|--remotes -v|--verbose -q|--quiet --show-current --abbrev[=]
      --no-abbrev --column[=] --no-column -d|--delete -D -m|--move -M -c|--copy -C -f|--force
      -t|--track[=] --no-track --unset-upstream --edit-description
    values: -u|--set-upstream-to
  tag:
    use: refs
    flags: >
      -l|--list -n[=] --column[=] --no-column -d|--delete -a|--annotate -s|--sign --no-sign
      -f|--force -e|--edit
    values: -m|--message -u|--local-user
    options:
      -F|--file: read stdio
    refused:
      -v|--verify: runs-code starts gpg
  config:
    style: options-first
    use: config
    flags: >
      -l|--list --get --get-all --get-regexp --get-urlmatch --add --unset --unset-all
      --replace-all --rename-section --remove-section -e|--edit
    subcommands:
      get: {use: config, flags: --all --regexp --show-names, values: --value --url}
      list: {use: config}
      set|unset|rename-section|remove-section|edit: {use: config, flags: --all --append}
  remote:
    flags: -v|--verbose
    subcommands:
      get-url: {flags: --push --all}
      show: {flags: -n, remote: reads}
      update: {flags: -p|--prune, remote: reads}
      prune: {flags: -n|--dry-run}
      remove|rm: {}
      add|rename|set-url|set-head|set-branches: {style: raw}
  stash:
    flags: >
      -u|--include-untracked -a|--all -k|--keep-index --no-keep-index -S|--staged -q|--quiet
    values: -m|--message
    subcommands:
      list: {use: diff revisions history log}
      show: {use: diff, flags: --include-untracked --only-untracked}
      push|save|create|store:
        use: pathspecs
        flags: >
          -u|--include-untracked -a|--all -k|--keep-index --no-keep-index -S|--staged -q|--quiet
        values: -m|--message
      pop|apply: {flags: --index -q|--quiet}
      branch: {}
      drop|clear: {flags: -q|--quiet}
  worktree:
    subcommands:
      list: {flags: --porcelain -v|--verbose -z, values: --expire}
      add:
        flags: >
          -f|--force -d|--detach --checkout --no-checkout --lock -q|--quiet --track --no-track
          --orphan
        values: -b -B --reason
      remove: {flags: -f|--force}
      prune: {flags: -n|--dry-run -v|--verbose, values: --expire}
      move|lock|unlock|repair: {style: raw}
  submodule:
    flags: -q|--quiet
    subcommands:
      status: {flags: --cached --recursive -q|--quiet}
      update:
        flags: --init --recursive --remote -f|--force -N|--no-fetch --checkout -q|--quiet
        values: --depth -j|--jobs
      add: {flags: -f|--force -q|--quiet, values: -b|--branch --name --depth}
      deinit: {flags: -f|--force --all}
      init|sync|set-url|set-branch|absorbgitdirs: {style: raw}
      "*": {style: raw, unproven: runs-code may start programs in submodules}
  notes:
    values: --ref
    subcommands:
      list: {}
      show: {}
      add|append|copy: {flags: -f|--force --allow-empty, values: -m|--message}
      remove|prune: {flags: --ignore-missing}
      "*": {style: raw, unproven: runs-code may start an editor or a merge}
  sparse-checkout:
    style: options-first
    subcommands:
      list: {}
  symbolic-ref: {flags: -q|--quiet --short --no-recurse -d|--delete, values: -m}
  hash-object: {flags: -w --stdin --no-filters --literally, values: -t, operands: read...}
  clean: {flags: -n|--dry-run -f|--force -d -x -X -q|--quiet -i|--interactive, values: -e|--exclude}
  apply:
    flags: >
      --check --stat --numstat --summary --apply --index --cached -3|--3way -R|--reverse -z
      -v|--verbose -q|--quiet --reject --recount --unidiff-zero --ignore-whitespace
      --ignore-space-change --allow-empty -N|--intent-to-add
    values: -p -C --whitespace --include --exclude
    operands: read... stdio

  # These always change something.
  add|stage:
    use: pathspecs
    flags: >
      -A|--all --no-all -u|--update -f|--force -n|--dry-run -v|--verbose -N|--intent-to-add
      -p|--patch --renormalize --refresh --ignore-errors --ignore-missing --ignore-removal --sparse
    values: --chmod
  commit:
    use: pathspecs
    flags: >
      -a|--all -q|--quiet -v|--verbose -s|--signoff --no-signoff -n|--no-verify --verify --amend
      -e|--edit --no-edit --allow-empty --allow-empty-message --reset-author -o|--only -i|--include
      -S|--gpg-sign[=] --no-gpg-sign --dry-run --short --porcelain --status --no-status
      --no-post-rewrite -u|--untracked-files[=]
    values: >
      -m|--message --author --date -C|--reuse-message -c|--reedit-message --fixup --squash
      --trailer --cleanup
    options:
      -F|--file: read stdio
      -t|--template: read
  switch:
    use: switching
    flags: --discard-changes
    values: -c|--create -C|--force-create
  checkout: {use: switching pathspecs, flags: --ours --theirs -p|--patch, values: -b -B}
  restore:
    use: pathspecs
    flags: -S|--staged -W|--worktree -q|--quiet -p|--patch --ours --theirs -m|--merge
    values: -s|--source
  reset:
    use: pathspecs
    flags: --soft --mixed --hard --merge --keep -q|--quiet -N|--intent-to-add -p|--patch
  rm: {use: pathspecs, flags: -f|--force -r --cached -q|--quiet -n|--dry-run --ignore-unmatch}
  mv: {flags: -f|--force -k -v|--verbose -n|--dry-run}
  merge:
    use: merging
    flags: -e|--edit -n --log[=] --no-log
    values: -m|--message
    options:
      -F|--file: read
  rebase:
    use: merging
    flags: >
      -i|--interactive --autosquash --no-autosquash --root --keep-base --fork-point --no-fork-point
      -r|--rebase-merges[=] --update-refs -f|--force-rebase --keep-empty --show-current-patch
    values: --onto --empty
    refused:
      -x|--exec=: runs-code names a command to start
  cherry-pick: {use: merging, flags: -x -n -e|--edit -s --keep-redundant-commits, values: -m|--mainline}
  revert: {use: merging, flags: -n -e|--edit -s, values: -m|--mainline}
  am: {use: merging, flags: -3|--3way -s -k|--keep --keep-cr, operands: read...}
  bisect:
    subcommands:
      start|good|bad|new|old|skip|next|reset: {flags: --no-checkout --first-parent}
      log|terms: {}
      run: {style: raw, unproven: runs-code starts the command that it is given}
      "*": {style: raw, unproven: runs-code may start a viewer}
  update-index:
    flags: >
      --add --remove --force-remove --refresh --really-refresh -q --assume-unchanged
      --no-assume-unchanged --skip-worktree --no-skip-worktree --chmod[=]
  read-tree: {flags: -m --reset -u -i --empty, values: --prefix}
  write-tree: {}
  update-ref: {style: raw}
  gc|prune|repack: {style: raw}
  filter-branch|filter-repo: {style: raw, unproven: runs-code starts the filters that it is given}
  init:
    flags: -q|--quiet --bare --shared[=]
    values: -b|--initial-branch --object-format --ref-format

  fetch:
    use: transfer fetching
    flags: -n -m|--multiple --prune-tags|-P --atomic
    values: --filter
    remote: reads
  pull: {use: merging transfer fetching, flags: "-r|--rebase[=] --no-rebase", remote: reads}
  push:
    use: transfer
    flags: >
      -u|--set-upstream -f|--force --force-with-lease[=] --force-if-includes -d|--delete
      --all|--branches --mirror --prune --follow-tags -n|--dry-run --porcelain --atomic --no-verify
    values: --repo -o|--push-option
    remote: writes
  ls-remote:
    use: transfer
    flags: -h|--heads|--branches -t --refs --symref --exit-code
    values: --sort
    remote: reads
  clone:
    use: transfer
    flags: >
      --bare --mirror -n|--no-checkout --single-branch --no-single-branch --recursive[=] --sparse
      --shallow-submodules -l|--local --no-local --no-hardlinks
    values: -b|--branch -o|--origin --depth --filter --shallow-since -j|--jobs
    refused:
      -u= -c|--config= --template=: runs-code may name a program to start
  "*": {style: raw, unproven: "runs-code isn't described: it may be an alias, or another program"}

traits: abbreviates
login: {kind: git}
subcommand-traits:
  exports-history: format-patch whatchanged fast-export archive bundle difftool
  no-prefix: >
    config rebase bisect submodule filter-branch filter-repo difftool mergetool grep clone hook
    for-each-repo
spellings:
  push: --signed --thin --no-thin --verify --no-force-with-lease
  commit: -p|--patch -z|--null --interactive
  merge|pull|rebase: -s|--strategy=
  gc: --prune --aggressive --force
  update-ref: -d -m= --no-deref --stdin
  reflog expire: --all --expire= --expire-unreachable= -n|--dry-run
  filter-branch: -f|--force
synonyms:
  stage: add
  remote rm: remote remove
  push +*: -f
  push :*: -d
  push --mirror: --mirror -f
  fetch +*|pull +*: -f
  branch -D: -d -f
  branch -M: -m -f
  branch -C: -c -f
  switch --discard-changes: -f
examples:
  read-only:
    - git --version
    - git --no-pager -c color.ui=never -C src status -sb -uall
    - git log -3 --oneline --graph --decorate --all --since=2020-01-01 -- src
    - git log -p -S add --format='%h %an%n%s'
    - git show --stat --format=fuller HEAD
    - git show HEAD:README.md
    - git diff -U1 --word-diff HEAD -- README.md src
    - git diff README.md data.csv
    - git diff --no-index README.md data.csv
    - git diff $(git merge-base HEAD old) HEAD
    - git diff-tree --no-commit-id --name-only -r HEAD
    - git blame -L 1,2 HEAD -- README.md
    - git grep -n -e TODO -e -x -- src
    - git shortlog -sn HEAD
    - git reflog -3
    - git describe --always --dirty
    - git rev-list --count HEAD
    - git ls-tree -r --name-only HEAD
    - git cat-file -p HEAD:README.md
    - git for-each-ref --sort=-committerdate --format='%(refname:short)' refs/heads
    - git branch -avv --merged main
    - git tag --sort -creatordate
    - git config --get-regexp '^core'
    - git remote -v
    - git stash list
    - git worktree list --porcelain
    - git submodule status
    - git notes list
    - git check-ignore -v .env
    - git clean -nd
    - git fsck --full --no-dangling
    - git add --dry-run -A
    - git ls-files -z src | xargs -0 wc -l
    - cat "$(git rev-parse --show-toplevel)/README.md"
    - git log --oneline "old..$(git branch --show-current)"
  unproven:
    - git log --output=made
    - git log --grep -q --grep --output=../made
    - git log --format='%+G?'
    - git log --show-signature
    - git for-each-ref --format='%(signature)'
    - git diff --ext-diff
    - git diff -O ../notes.txt
    - git diff --no-index /dev/null .env
    - git diff ../proj/.env README.md
    - git show HEAD:.env
    - git blame deeplink/../.env
    - git grep --no-index CANARY
    - git grep -f outfile
    - git -C src grep -f outfile
    - git stash list -- --output=../made
    - git stash -k list
    - git branch -v fresh
    - git tag v1
    - git config user.name --get
    - git config --file ../notes.txt --list
    - git symbolic-ref HEAD refs/heads/old
    - git -c core.fsmonitor=bin/tool status
    - git -C nested/included log
    - git -C .. -C ../outside status
    - git --git-dir=nested/monitor/.git status
    - git status --help
    - git st
    - git ls-files -z | xargs -0 cat ../notes.txt
