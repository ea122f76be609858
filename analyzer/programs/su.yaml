aliases:
  busybox toybox chronic chrt fakeroot nsenter prlimit: {traits: launcher}
  pkexec runuser: {traits: launcher leaves-sandbox}
  script setarch setpriv unbuffer unshare: {traits: launcher}
traits: launcher leaves-sandbox
redact: {shell: -c -lc -ec -ic -xc -euc}
examples:
  unproven: [su -c ls]
