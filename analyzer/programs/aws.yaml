traits: needs-login
subcommand-traits: {works-locally: help}
login:
  hosts: "*.amazonaws.com *.api.aws *.awsapps.com"
  files: ~/.aws $AWS_CONFIG_FILE $AWS_SHARED_CREDENTIALS_FILE $AWS_WEB_IDENTITY_TOKEN_FILE
  state: ~/.aws/cli ~/.aws/sso/cache
  variables: AWS_*
examples:
  unproven: [aws s3 ls]
