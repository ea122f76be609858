style: options-first
handler: container
values: -f|--file -p|--project-name --profile --env-file --project-directory --progress --ansi
unproven: container works through a service that no sandbox holds
subcommands:
  run:
    flags: -d|--detach -i|--interactive -T --rm --no-deps --build --service-ports
    values: -v|--volume --name -e|--env -p|--publish -w|--workdir -u|--user --entrypoint
    unproven: container starts a container, which no sandbox holds
subcommand-traits: &subcommands {no-prefix: run exec}
spellings: &spellings
  down: -v|--volumes -t|--timeout= --rmi= --remove-orphans
  up: -d|--detach -V|--renew-anon-volumes --build --force-recreate
  rm: -f|--force -s|--stop -v|--volumes
login: {uses: docker}
aliases:
  podman-compose: {subcommand-traits: *subcommands, spellings: *spellings, login: {uses: podman}}
examples:
  unproven: [docker-compose up, docker-compose run --rm app ls]
