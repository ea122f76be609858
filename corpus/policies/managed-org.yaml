# An organisation's managed layer: install it as /etc/cmdcheck/policy.yaml, or try it with
# --managed. The sandbox can't be turned off or left, only the organisation's websites can be
# reached, and a project's policy adds no place to write.
version: 1
locked: [sandbox.network.hostPorts, sandbox.network.allowUnixSockets]
sandbox:
  enabled: true
  allowUnsandboxedCommands: false
  network:
    allowManagedDomainsOnly: true
    allowedDomains: [example.com, "*.example.com"]
    registries: [packages.example.com]
tests:
  - {command: "ls", decision: sandbox}
  - {command: "make", decision: sandbox}
  - {command: "curl https://wiki.example.com/", decision: sandbox}
  # A yes doesn't widen the network: the proxy still refuses the name.
  - {command: "curl https://example.org/", decision: ask}
  - {command: "touch ~/outside", decision: deny}
  - {command: "echo x >> .git/config", decision: deny}
