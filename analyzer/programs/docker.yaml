style: options-first
handler: container
flags: -v|--version -D|--debug
values: -H|--host -c|--context -l|--log-level --config
refused: {-H -c --config: unknown-option chooses another service}
startup: ~/.docker
unproven: container works through a service that no sandbox holds
login:
  files: $DOCKER_CONFIG|~/.docker $DOCKER_CONFIG/config.json|~/.docker/config.json
  state: ~/.docker/buildx
  socket-variable: DOCKER_HOST
  sockets: >
    $XDG_RUNTIME_DIR/docker.sock ~/.docker/desktop/docker.sock ~/.docker/run/docker.sock
    ~/.colima/default/docker.sock ~/.orbstack/run/docker.sock ~/.rd/docker.sock /var/run/docker.sock
subcommands:
  # inspect and top are not among the queries: they show containers' variables and arguments.
  ps|images: &list
    style: anywhere greedy
    flags: -a|--all -q|--quiet -s|--size -l|--latest --no-trunc --digests
    values: -f|--filter --format -n|--last
    operands: text
    unproven: container asks the service
    remote: reads
  version|info|port|history|stats:
    style: anywhere greedy
    flags: -a|--all -q|--quiet --no-stream --no-trunc
    values: -f|--format
    operands: text...
    unproven: container asks the service
    remote: reads
  logs: &logs
    style: anywhere greedy
    flags: -f|--follow -t|--timestamps --details
    values: -n|--tail --since --until
    operands: text
    unproven: container asks the service
    remote: reads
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
    subcommands: {run|create: *run, ls|list|ps: *list, logs: *logs}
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
subcommand-traits: &subcommands {no-prefix: run exec create container compose}
spellings: &spellings
  rm: -f|--force -v|--volumes -l|--link
  rmi|volume rm|network rm: -f|--force
  system prune|image prune|volume prune|builder prune|container prune|network prune: >
    -a|--all -f|--force --filter= --volumes
  exec: -d|--detach -i|--interactive -t|--tty --privileged -e|--env= -u|--user= -w|--workdir=
  build: -t|--tag= -f|--file= -q|--quiet -o|--output= --build-arg= --no-cache --pull --push
  push|pull: -a|--all-tags -q|--quiet
  login: -u|--username= -p|--password= --password-stdin
  kill|stop: -s|--signal=
  compose down: -v|--volumes -t|--timeout= --rmi= --remove-orphans
  compose up: -d|--detach -V|--renew-anon-volumes --build --force-recreate
  compose rm: -f|--force -s|--stop -v|--volumes
synonyms: &synonyms
  container run: run
  container create: create
  container exec: exec
  container kill: kill
  container stop: stop
  container rm|container remove: rm
  image rm|image remove: rmi
  image push: push
  image pull: pull
  image build: build
  volume remove: volume rm
aliases:
  nerdctl: {subcommand-traits: *subcommands, spellings: *spellings, synonyms: *synonyms, traits: leaves-sandbox}
  podman:
    subcommand-traits: *subcommands
    spellings: *spellings
    synonyms: *synonyms
    # By itself podman makes namespaces, which the sandbox refuses. The variable makes it a client.
    login:
      files: $CONFIG/containers $CONFIG/containers/auth.json
      sets-socket-variable: CONTAINER_HOST
      sockets: $XDG_RUNTIME_DIR/podman/podman.sock /run/podman/podman.sock
examples:
  # Docker 20.10 pings its service even for --version.
  unproven: [docker --version, docker ps, 'docker run --rm -v ~/.ssh:/keys alpine ls /keys']
