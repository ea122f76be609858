aliases: podman nerdctl
style: options-first
handler: container
flags: -v|--version -D|--debug
values: -H|--host -c|--context -l|--log-level --config
startup: ~/.docker
unproven: container works through a service that no sandbox holds
unless-only: -v
subcommands:
  run|create: &run
    flags: >
      -d|--detach -i|--interactive -t|--tty --rm[=] --init --privileged[=] --read-only
      -P|--publish-all -q|--quiet -T --no-deps --build --service-ports --remove-orphans --rootfs[=]
    values: >
      -v|--volume --mount --device --name -e|--env -p|--publish -w|--workdir -u|--user
      --network|--net --entrypoint --platform -l|--label -h|--hostname -m|--memory --cpus --gpus
      --restart --pull --add-host --cap-add --cap-drop --security-opt --shm-size --tmpfs --ulimit
      --pid --ipc --userns --volumes-from --link --expose --dns -a|--attach
    options: {--env-file: read, --cidfile: write}
    unproven: container starts a container, which no sandbox holds
  container:
    unproven: container works through a service that no sandbox holds
    subcommands: {run|create: *run}
  pull|push|login|search:
    style: raw
    connects: unknown
    unproven: container works through a service that no sandbox holds
  compose:
    values: -f|--file -p|--project-name --profile --env-file --project-directory --progress --ansi
    unproven: container works through a service that no sandbox holds
    subcommands: {run: *run}
  service|pod: &raw
    style: raw
    unproven: container works through a service that no sandbox holds
  volume: *raw
examples:
  read-only: [docker --version]
  unproven: [docker ps, 'docker run --rm -v ~/.ssh:/keys alpine ls /keys']
