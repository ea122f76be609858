other-names: tofu
subcommand-traits: {needs-login: init plan apply destroy import refresh state output}
# Its providers can be anywhere, and use the clouds' own logins.
login:
  hosts: "*"
  files: ~/.terraformrc ~/.terraform.d ~/.terraform.d/credentials.tfrc.json
  variables: TF_TOKEN_* TF_VAR_*
  uses: aws gcloud az
examples:
  unproven: [terraform plan]
