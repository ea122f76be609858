style: single-dash options-first
flags: -v|--version
startup: /etc/php /etc/php.d /etc/php.ini /etc/php-cli.ini
unproven: runs-code runs PHP code
unless: -v
traits: no-prefix
aliases: php*
redact: {value: -e -p -r -pe -ne --eval}
examples:
  read-only: [php --version]
  unproven: [php index.php]
