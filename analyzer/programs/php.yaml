style: single-dash options-first
flags: -v|--version
unproven: runs-code runs PHP code
unless: -v
traits: no-prefix
aliases: php*
examples:
  read-only: [php --version]
  unproven: [php index.php]
