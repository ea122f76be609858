other-names: gmake
style: anywhere
flags: -v|--version
environment: MAKEFLAGS GNUMAKEFLAGS
unproven: runs-code runs the commands in a makefile
unless: -v
examples:
  read-only: [make --version]
  unproven: [make, make -n, "make --version 'A!=bin/tool'"]
