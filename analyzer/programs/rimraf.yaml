aliases: trash
traits: deletes
examples:
  unproven: [rimraf build]
