aliases: podman-compose
style: raw
handler: container
unproven: container works through a service that no sandbox holds
examples:
  unproven: [docker-compose up]
