style: options-first
flags: --bun -q|--quiet
values: -p|--package --from --with
operands: command
unproven: runs-code runs a package's code, and may fetch it first
traits: fetches-missing
aliases:
  uvx pnpx: {traits: fetches}
examples:
  unproven: [bunx ls]
