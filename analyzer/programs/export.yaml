aliases:
  unset declare typeset local readonly read: {traits: sets-variables}
traits: sets-variables no-prefix
examples:
  unproven: [export PATH=bin; ls]
