style: gnu
reads-input: never
flags: >
  -a|--all -s|--kernel-name -n|--nodename -r|--kernel-release -v|--kernel-version -m|--machine
  -p|--processor -i|--hardware-platform -o|--operating-system
examples:
  read-only: [uname -a, uname -sm]
