style: single-dash options-first greedy
flags: -d -e -l -s -w
values: -r
operands:
  role: read... recursive follow-below only=*.go
  with: {-w: read+write}
traits: single-purpose
examples:
  read-only: [gofmt -l -s src, gofmt -d src/main.c]
  confined: [echo 'package  a' >a.go && gofmt -w a.go]
  unproven: [gofmt -l .., gofmt -w outfile, gofmt -cpuprofile ../made src]
