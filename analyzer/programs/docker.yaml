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
subcommand-traits: {no-prefix: run exec create container compose}
spellings:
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
synonyms:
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
examples:
  read-only: [docker --version]
  unproven: [docker ps, 'docker run --rm -v ~/.ssh:/keys alpine ls /keys']
