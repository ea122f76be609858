style: gnu
reads-input: never
flags: >
  -a|--all -s|--kernel-name -n|--nodename -r|--kernel-release -v|--kernel-version -m|--machine
  -p|--processor -i|--hardware-platform -o|--operating-system
output: {is: name, allowing: -s -m -n -r -p -i, otherwise: words}
examples:
  read-only: [uname -a, uname -sm, echo $(uname -a)]
