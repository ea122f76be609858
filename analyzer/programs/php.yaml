style: single-dash options-first
flags: -v|--version
unproven: runs-code runs PHP code
unless: -v
examples:
  read-only: [php --version]
  unproven: [php index.php]
