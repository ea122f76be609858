aliases: apt dnf yum brew
style: options-first
flags: -y|--yes -q|--quiet
unproven: runs-code may run packages' scripts
subcommands:
  install|update|upgrade|dist-upgrade|download|reinstall:
    {style: raw, connects: unknown, unproven: runs-code runs packages' scripts}
examples:
  unproven: [apt-get install -y jq]
