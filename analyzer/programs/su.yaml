aliases:
  busybox toybox chronic chrt fakeroot nsenter pkexec prlimit runuser: {traits: launcher}
  script setarch setpriv unbuffer unshare: {traits: launcher}
traits: launcher
redact: {shell: -c -lc -ec -ic -xc -euc}
examples:
  unproven: [su -c ls]
