aliases: pwd
traits: single-purpose
examples:
  unproven: [echo x >../notes.txt]
