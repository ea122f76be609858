# The system calls of the proxy and of the resolver modules that the C library loads into it, in the
# language of sandbox.syscalls. Any other call looks unknown, so that libraries use an older one.

default: errno(ENOSYS)
rules:
  - names: [read, readv, pread64, write, writev, lseek, close, pipe2, splice, eventfd2, poll, ppoll,
            select, pselect6, epoll_create1, epoll_ctl, epoll_wait, epoll_pwait, timerfd_create,
            timerfd_settime]
    action: allow
    reason: descriptors that it already has, and waiting for them
  - names: [accept, accept4, bind, listen, connect, shutdown, getsockname, getpeername, getsockopt,
            setsockopt, sendto, sendmsg, sendmmsg, recvfrom, recvmsg, recvmmsg]
    action: allow
  - names: socket
    args: [{index: 0, in: [AF_INET, AF_INET6]}, {index: 1, mask: 0xf, in: [SOCK_STREAM, SOCK_DGRAM]}]
    action: allow
  - names: socket
    args: [{index: 0, eq: AF_UNIX}]
    action: allow
    reason: nscd, systemd-resolved and sssd
  - names: socket
    args: [{index: 0, eq: AF_NETLINK}, {index: 2, eq: 0}]
    action: allow
    reason: getaddrinfo sorts its answers by the machine's own addresses (NETLINK_ROUTE)

  # The mask is O_ACCMODE | O_CREAT | O_TRUNC. So no file is written even without Landlock.
  - {names: open, args: [{index: 1, mask: 0x243, eq: 0}], action: allow}
  - {names: openat, args: [{index: 2, mask: 0x243, eq: 0}], action: allow}
  - {names: open, args: [{index: 1, mask: 0x243, ne: 0}], action: errno(EACCES)}
  - {names: openat, args: [{index: 2, mask: 0x243, ne: 0}], action: errno(EACCES)}
  - {names: [execve, execveat], action: errno(EACCES)}
  - names: [stat, lstat, fstat, newfstatat, statx, fstatfs, access, faccessat, faccessat2, readlink,
            readlinkat, getdents64]
    action: allow
  - names: fcntl
    args: [{index: 1, in: [1, 2, 3, 4, 1030, 1031]}]
    action: allow
    reason: F_GETFD to F_SETFL, F_DUPFD_CLOEXEC and F_SETPIPE_SZ; F_SETOWN would send signals
  - names: ioctl
    args: [{index: 1, in: [0x541b, 0x8910, 0x8933]}]
    action: allow
    reason: FIONREAD, SIOCGIFNAME and SIOCGIFINDEX, for the resolver

  - names: clone
    args: [{index: 0, mask: CLONE_THREAD, ne: 0}]
    action: allow
    reason: threads, but no processes
  - names: [brk, mmap, mremap, munmap, mprotect, madvise, futex, set_robust_list, rseq, sched_yield,
            sched_getaffinity, rt_sigaction, rt_sigprocmask, rt_sigreturn, sigaltstack,
            restart_syscall, wait4, exit, exit_group]
    action: allow
  - names: [clock_gettime, clock_nanosleep, nanosleep, gettimeofday, time, getrandom, uname, getpid,
            gettid, getuid, geteuid, getgid, getegid]
    action: allow
  - names: prlimit64
    args: [{index: 0, eq: 0}, {index: 2, eq: 0}]
    action: allow
    reason: reading its own limits
