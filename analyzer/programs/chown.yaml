aliases: chgrp
style: gnu
flags: -c|--changes -f|--silent|--quiet -v|--verbose -h|--no-dereference -R|--recursive
options: {--reference: inspect}
operands:
  - {role: text, unless: --reference}
  - role: write... metadata
    with: {-R: recursive}
# A name is looked up by whatever service the machine uses for accounts.
unproven: unknown-option gives a file to another user or group
traits: no-prefix
examples:
  unproven: [chown nobody README.md, chgrp -R staff ../proj-old]
