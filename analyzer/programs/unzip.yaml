style: options-first
handler: unzip
environment: UNZIP UNZIPOPT
flags: -l -t -p -v -z -q -o -n -j
options: {-d: write as-folder}
unproven: unknown-value writes to the names in an archive
unless: -l -t -p -v -z
redact: {value: -P}
examples:
  read-only: [unzip -l made.zip, unzip -p made.zip README.md]
  unproven:
    - unzip made.zip
    - unzip made.zip -l
    - unzip -l -- -l made.zip
    - unzip -l outfile
    - unzip -l 'o*'
