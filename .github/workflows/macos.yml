# What needs a real Mac. .ci/run has everything else.
name: macOS

on: [push, pull_request, workflow_dispatch]

permissions:
  contents: read

jobs:
  sandbox:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: brew install re2c lemon libyaml jansson cmocka pkgconf python uv go
      - run: make -j"$(getconf _NPROCESSORS_ONLN)"
      - name: Try each wall
        run: build/bin/polrun --self-test
      - name: Try everyday tools
        if: ${{ !cancelled() }}
        run: make test ONLY='test_on_a_mac test_sbpl'
      - name: Show what the sandbox refused
        if: failure()
        run: log show --last 15m --style compact --predicate 'sender == "Sandbox"' | tail -n 500

  formula:
    runs-on: macos-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - run: make formula
      - run: brew tap-new --no-git local/cmdcheck
      - run: cp build/cmdcheck.rb "$(brew --repository local/cmdcheck)/Formula/"
      - run: brew install --build-from-source local/cmdcheck/cmdcheck
      - run: brew test local/cmdcheck/cmdcheck
