style: raw
handler: gh
examples:
  unproven: [gh pr view 1, gh api repos/example/example]
