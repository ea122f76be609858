style: raw
handler: gh
traits: needs-login command-groups
subcommand-traits: {no-prefix: api alias extension extensions ext}
spellings:
  "*": -R|--repo=
  api: -X|--method= -f|--raw-field= -F|--field= -H|--header= -q|--jq= --input= --paginate
  pr merge: >
    -d|--delete-branch -m|--merge -r|--rebase -s|--squash -b|--body= -t|--subject= --admin --auto
  pr create: -t|--title= -b|--body= -F|--body-file= -B|--base= -H|--head= -d|--draft -f|--fill
  pr review: -a|--approve -c|--comment -r|--request-changes -b|--body=
  release delete: -y|--yes --cleanup-tag
  auth status: -t|--show-token
examples:
  unproven: [gh pr view 1, gh api repos/example/example]
