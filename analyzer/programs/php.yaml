style: single-dash options-first
flags: -v|--version
startup: /etc/php /etc/php.d /etc/php.ini /etc/php-cli.ini
unproven: runs-code runs PHP code
unless: -v
traits: no-prefix
aliases: php*
examples:
  read-only: [php --version]
  unproven: [php index.php]
