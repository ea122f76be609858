aliases: az gcloud glab
traits: needs-login
examples:
  unproven: [aws s3 ls]
