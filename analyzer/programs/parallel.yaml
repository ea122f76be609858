traits: launcher assembles-commands
examples:
  unproven: ['parallel ls ::: src']
