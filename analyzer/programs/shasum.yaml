flags: -b|--binary --tag -t|--text -U|--UNIVERSAL
values: -a|--algorithm
environment: PERL5OPT
refused:
  -c|--check: unknown-value takes file names from data
# To Perl, +c is -c.
operands: read...=[!+]* stdio
examples:
  read-only: [shasum -a 256 README.md]
  unproven: [shasum -c paths.txt, shasum +c paths.txt]
