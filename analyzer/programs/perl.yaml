style: single-dash options-first
flags: -v|--version
environment: PERL5OPT
unproven: runs-code runs Perl code
unless: -v
traits: no-prefix
aliases: perl*
redact: {value: -e -p -r -pe -ne --eval}
examples:
  read-only: [perl -v]
  unproven: [perl -e 1, perl -pi -e s/a/b/ README.md]
