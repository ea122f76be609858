style: anywhere greedy
unproven: runs-code may start an alias
starts: git
environment: GITLAB_HOST GITLAB_URI GL_HOST GITLAB_REPO GITLAB_API_HOST
login:
  hosts: remotes
  files: $GLAB_CONFIG_DIR|$CONFIG/glab-cli
  variables: GITLAB_TOKEN GITLAB_ACCESS_TOKEN OAUTH_TOKEN
subcommands:
  mr|issue:
    unproven: runs-code is not described
    subcommands:
      list|ls:
        flags: -A|--all -c|--closed
        values: -a|--assignee --author -l|--label -p|--page -P|--per-page
        connects: unknown
        remote: reads
      view:
        flags: -c|--comments
        operands: text=[0-9]|[0-9][0-9]|[0-9][0-9][0-9]|[0-9][0-9][0-9][0-9]|[0-9][0-9][0-9][0-9][0-9]
        connects: unknown
        remote: reads
traits: needs-login
subcommand-traits: {works-locally: help version completion}
examples:
  unproven: [glab mr list, glab issue view 1]
