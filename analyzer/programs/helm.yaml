subcommand-traits:
  needs-login: install upgrade uninstall rollback list ls status history get test
login: {uses: kubectl}
examples:
  unproven: [helm list]
