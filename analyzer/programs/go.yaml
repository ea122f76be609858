style: single-dash options-first
unproven: runs-code may build and run the project's code
startup: ~/.config/go
caches: ~/.config/go/telemetry
subcommands:
  version:
    # These may name a newer toolchain, which go then fetches and runs.
    project-files: &toolchain {go.mod: [], go.work: []}
  env:
    flags: -json
    # Other settings start the C compiler, or can hold a proxy's password.
    operands: text...=GOPATH|GOROOT|GOMODCACHE|GOCACHE|GOBIN|GOOS|GOARCH|GOVERSION default=*
    project-files: *toolchain
  get: &fetches
    {style: raw, connects: unknown, unproven: runs-code may fetch a toolchain and run it}
  mod:
    unproven: runs-code may fetch a toolchain and run it
    subcommands: {download: *fetches}
subcommand-traits: {no-prefix: generate}
installs:
  - {ecosystem: go, before: mod, subcommands: download tidy, flags: -x -json -v -e}
examples:
  read-only: [go version, go env GOPATH]
  unproven: [go env, go test ./..., go env -w GOFLAGS=x, echo go 1.99 >go.mod; go version]
