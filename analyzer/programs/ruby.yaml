style: single-dash options-first
flags: --version -v
environment: RUBYOPT
unproven: runs-code runs Ruby code
unless: --version -v
traits: no-prefix
aliases: ruby*
redact: {value: -e -p -r -pe -ne --eval}
examples:
  read-only: [ruby --version]
  unproven: [ruby -v script.rb, ruby -e 1]
