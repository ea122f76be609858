aliases: >
  busybox toybox chronic chrt fakeroot nsenter pkexec prlimit runuser script setarch setpriv
  unbuffer unshare
traits: launcher
examples:
  unproven: [su -c ls]
