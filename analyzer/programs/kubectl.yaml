traits: needs-login
subcommand-traits: {no-prefix: exec run debug}
spellings:
  "*": -n|--namespace= -A|--all-namespaces -l|--selector= -o|--output= --context= --all --force
  apply|create|delete|replace: -f|--filename= -k|--kustomize= -R|--recursive
examples:
  unproven: [kubectl get pods]
