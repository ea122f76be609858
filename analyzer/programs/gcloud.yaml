other-names: gsutil bq gke-gcloud-auth-plugin
traits: needs-login
subcommand-traits: {works-locally: help version topic}
login:
  hosts: "*.googleapis.com accounts.google.com"
  files: $GOOGLE_APPLICATION_CREDENTIALS
  state: $CLOUDSDK_CONFIG|~/.config/gcloud ~/.gsutil
  variables: CLOUDSDK_* GOOGLE_*
examples:
  unproven: [gcloud projects list]
