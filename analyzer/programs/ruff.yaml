aliases: unittest
traits: module
examples:
  unproven: [ruff check]
