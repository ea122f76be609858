# Test runners, linters and formatters.
aliases: vitest mocha eslint prettier tsc rustfmt shellcheck rspec phpunit
traits: single-purpose
examples:
  unproven: [jest]
