traits: needs-login
subcommand-traits: {no-prefix: exec run debug, works-locally: help kustomize completion}
login:
  files: $KUBECONFIG|~/.kube/config ~/.minikube/ca.crt ~/.minikube/profiles
  state: ~/.kube/cache
  server-key: "server:"
  helper-key: "command:"
spellings:
  "*": -n|--namespace= -A|--all-namespaces -l|--selector= -o|--output= --context= --all --force
  apply|create|delete|replace: -f|--filename= -k|--kustomize= -R|--recursive
examples:
  unproven: [kubectl get pods]
