# Which repository a call is about, and what `api` sends, is decided in analyzer/handlers/gh.c.
style: anywhere greedy
handler: gh
flags: --version
starts: git
startup: ~/.config/gh ~/.local/share/gh ~/.local/state/gh
caches: ~/.local/state/gh
unproven: runs-code may start an alias or an extension
unless-only: --version
login:
  hosts: remotes
  api: github.com=api.github.com
  files: >
    $GH_CONFIG_DIR/hosts.yml|$CONFIG/gh/hosts.yml $GH_CONFIG_DIR/config.yml|$CONFIG/gh/config.yml
  variables: GH_TOKEN GITHUB_TOKEN GH_ENTERPRISE_TOKEN GITHUB_ENTERPRISE_TOKEN
  token-key: "oauth_token:"

groups:
  repo: {values: -R|--repo}
  output: {values: --json -q|--jq -t|--template}
  web:
    refused: {-w|--web: runs-code starts a browser}
  body:
    values: -b|--body
    options: {-F|--body-file: read stdio}
    refused: {-e|--editor: runs-code starts an editor}
  listing:
    values: >
      --app -a|--assignee -A|--author -l|--label -L|--limit -S|--search -s|--state
  creating:
    values: -a|--assignee -l|--label -m|--milestone -p|--project -t|--title -T|--template
  editing:
    flags: --remove-milestone
    values: >
      --add-assignee --add-label --add-project --add-reviewer -B|--base -m|--milestone -t|--title
      --remove-assignee --remove-label --remove-project --remove-reviewer

subcommands:
  api:
    use: web
    flags: -i|--include --paginate --silent --slurp --verbose
    values: >
      -X|--method -f|--raw-field -F|--field -H|--header --hostname -p|--preview -q|--jq
      -t|--template --cache
    options: {--input: read stdio}
    operands: text
    remote: reads
  pr:
    use: repo
    subcommands:
      view: &view {use: repo output web, flags: -c|--comments, operands: text, remote: reads}
      list|ls:
        {use: repo output web listing, flags: -d|--draft, values: -B|--base -H|--head, remote: reads}
      status: &status {use: repo output, flags: -c|--conflict-status, remote: reads}
      diff: {use: repo web, flags: --name-only --patch, values: --color, operands: text, remote: reads}
      checks:
        use: repo output web
        flags: --required --watch --fail-fast
        values: -i|--interval
        operands: text
        remote: reads
      create|new:
        use: repo web body creating
        flags: -d|--draft -f|--fill --fill-first --fill-verbose --no-maintainer-edit --dry-run
        values: -B|--base -H|--head -r|--reviewer
        remote: writes
      edit: &edit {use: repo body editing, operands: text..., remote: writes}
      comment: &comment {use: repo web body, flags: --edit-last, operands: text, remote: writes}
      review:
        use: repo body
        flags: -a|--approve -c|--comment -r|--request-changes
        operands: text
        remote: writes
      merge:
        use: repo body
        flags: >
          -d|--delete-branch -m|--merge -r|--rebase -s|--squash --admin --auto --disable-auto
        values: -t|--subject -A|--author-email --match-head-commit
        operands: text
        remote: writes
      close|reopen: &close
        use: repo
        flags: -d|--delete-branch
        values: -c|--comment -r|--reason
        operands: text
        remote: writes
      ready: {use: repo, flags: --undo, operands: text, remote: writes}
      checkout:
        use: repo
        flags: --detach -f|--force --recurse-submodules
        values: -b|--branch
        operands: text
        remote: writes
      "*": &other {style: raw, unproven: "runs-code isn't described, and may be an alias"}
  issue:
    use: repo
    subcommands:
      view: *view
      list|ls: {use: repo output web listing, values: --mention -m|--milestone, remote: reads}
      status: *status
      create|new: {use: repo web body creating, remote: writes}
      edit: *edit
      comment: *comment
      close|reopen: *close
      "*": *other
  run:
    use: repo
    subcommands:
      list|ls:
        use: repo output
        flags: -a|--all
        values: >
          -b|--branch -c|--commit --created -e|--event -L|--limit -s|--status -u|--user
          -w|--workflow
        remote: reads
      view:
        use: repo output web
        flags: --exit-status --log --log-failed -v|--verbose
        values: -a|--attempt -j|--job
        operands: text
        remote: reads
      watch:
        {use: repo, flags: --compact --exit-status, values: -i|--interval, operands: text, remote: reads}
      rerun|cancel|delete:
        {use: repo, flags: --failed -d|--debug, values: -j|--job, operands: text, remote: writes}
      "*": *other
  workflow:
    use: repo
    subcommands:
      list|ls: {use: repo output, flags: -a|--all, values: -L|--limit, remote: reads}
      view: {use: repo web, flags: -y|--yaml, values: -r|--ref, operands: text, remote: reads}
      run|enable|disable:
        use: repo
        flags: --json
        values: -r|--ref -f|--raw-field -F|--field
        operands: text
        remote: writes
      "*": *other
  repo:
    subcommands:
      view: {use: output web, values: -b|--branch, operands: text, remote: reads}
      clone: {values: -u|--upstream-remote-name, operands: [text, text], remote: writes}
      "*": *other
  release:
    use: repo
    subcommands:
      list|ls:
        use: repo output
        flags: --exclude-drafts --exclude-pre-releases
        values: -L|--limit -O|--order
        remote: reads
      view: {use: repo output web, operands: text, remote: reads}
      create|new|upload|edit:
        use: repo
        flags: -d|--draft -p|--prerelease --generate-notes --latest[=] --verify-tag --clobber
        values: -n|--notes -t|--title --target --notes-start-tag
        options: {-F|--notes-file: read stdio}
        operands: [text, read...]
        remote: writes
      delete: {use: repo, flags: -y|--yes --cleanup-tag, operands: text, remote: writes}
      "*": *other
  label:
    use: repo
    subcommands:
      list|ls: {use: repo output web, values: -L|--limit --order -S|--search --sort, remote: reads}
      "*": *other
  search:
    subcommands:
      issues|prs|code|commits|repos:
        use: repo output web
        flags: --archived --draft --include-prs --locked --merged --no-assignee --no-label
        values: >
          --app --assignee --author -B|--base --checks --closed --commenter --created --extension
          --filename -H|--head --involves --label --language -L|--limit --match --mentions
          --merged-at --milestone --order --owner --review --review-requested --reviewed-by --sort
          --state --updated
        operands: text...
        remote: reads
      "*": *other
  auth:
    subcommands:
      status:
        flags: -a|--active
        values: -h|--hostname
        refused: {-t|--show-token: secret prints your token}
        remote: reads
      token: {values: -h|--hostname -u|--user, unproven: secret prints your token, remote: writes}
      "*": *other
  version: {}
  help|completion: {style: raw, unproven: runs-code may start an extension, remote: none}
  "*": *other

traits: needs-login command-groups
subcommand-traits: {no-prefix: api alias extension extensions ext}
spellings:
  "*": -R|--repo=
examples:
  read-only: [gh --version, gh version]
  unproven:
    - gh pr view 1
    - gh api repos/example/example
    - gh --version co
    - gh auth token
