style: gnu
flags: -a|--append -i|--ignore-interrupts -p --output-error[=]
operands: write...
traits: no-prefix safe-beside-install
examples:
  read-only: [echo x | tee, echo x | tee /dev/null]
  confined: [echo x | tee made, echo x | tee -a README.md]
  unproven: [echo x | tee outfile, echo x | tee -a hard.txt]
