aliases: at systemd-run
traits: no-prefix
examples:
  unproven: [crontab -l]
