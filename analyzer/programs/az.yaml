other-names: kubelogin
traits: needs-login
subcommand-traits: {works-locally: version}
login:
  hosts: "*.azure.com *.azure.net *.windows.net login.microsoftonline.com graph.microsoft.com"
  state: $AZURE_CONFIG_DIR|~/.azure
  variables: AZURE_* ARM_*
examples:
  unproven: [az group list]
