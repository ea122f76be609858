style: single-dash options-first
unproven: runs-code may build and run the project's code
startup: ~/.config/go
caches: ~/.config/go/telemetry
subcommands:
  version:
    # These may name a newer toolchain, which go then fetches and runs.
    project-files: {go.mod: [], go.work: []}
  get: &fetches
    {style: raw, connects: unknown, unproven: runs-code may fetch a toolchain and run it}
  mod:
    unproven: runs-code may fetch a toolchain and run it
    subcommands: {download: *fetches}
examples:
  read-only: [go version]
  unproven: [go test ./..., go env -w GOFLAGS=x, echo go 1.99 >go.mod; go version]
