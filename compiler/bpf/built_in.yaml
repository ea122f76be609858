# The built-in syscall rules, in the language of sandbox.syscalls: a filter for each
# enum filter_kind, in its order. Calls newer than the table of names get ENOSYS as well.

- rules:
    - names: [mount, umount2, pivot_root, move_mount, open_tree, open_tree_attr, mount_setattr,
              fsopen, fsconfig, fsmount, fspick]
      action: deny
      reason: the file walls are made of mounts
    - names: [clone, unshare]
      args:
        - index: 0
          mask: CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET | CLONE_NEWIPC |
            CLONE_NEWUTS | CLONE_NEWCGROUP
          ne: 0
      action: deny
      reason: a nested namespace gives capabilities back, and with them much more of the kernel
    - names: [setns, listns]
      action: deny
      reason: other namespaces are outside the sandbox
    - names: clone3
      action: errno(ENOSYS)
      reason: a filter can't see its flags; C libraries fall back to clone
    - names: [io_uring_setup, io_uring_enter, io_uring_register]
      action: errno(ENOSYS)
      reason: what a ring does passes no filter
    - names: ioctl
      args: [{index: 1, in: [TIOCSTI, TIOCLINUX, TIOCSETD]}]
      action: deny
      reason: these type into the user's terminal, or replace its driver
    - names: prlimit64
      args: [{index: 0, eq: 1}]
      action: deny
      reason: process 1 clears up after the command, and a limit could stop it
    - names: [socket, socketpair]
      args: [{index: 0, notIn: [AF_UNIX, AF_INET, AF_INET6, AF_NETLINK]}]
      action: errno(EAFNOSUPPORT)
      reason: families such as AF_VSOCK ignore network namespaces
    - names: [add_key, request_key, keyctl]
      action: deny
      reason: the user's keyrings hold credentials, and are inherited
    - names: open_by_handle_at
      action: deny
      reason: it opens files without a path
    - names: [bpf, perf_event_open, userfaultfd, fanotify_init, syslog]
      action: deny
      reason: these watch the rest of the machine, or are the usual tools of kernel exploits
    - names: [init_module, finit_module, delete_module, kexec_load, kexec_file_load, reboot,
              swapon, swapoff, acct, quotactl, quotactl_fd, settimeofday, clock_settime,
              sethostname, setdomainname, iopl, ioperm, vhangup, uselib]
      action: deny
      reason: these administer the machine

# FILTER_NO_EXEC. The two values are EXEC_KEY_PLACEHOLDER's four words.
- rules:
    - {names: execve, args: [{index: 4, ne: 0x6b6579016b657900}], action: errno(EACCES)}
    - {names: execve, args: [{index: 5, ne: 0x6b6579036b657902}], action: errno(EACCES)}
    - {names: execveat, action: errno(EACCES)}

# FILTER_NO_NETWORK
- rules:
    - {names: socket, args: [{index: 0, notIn: [AF_UNIX, AF_NETLINK]}], action: errno(EACCES)}

# FILTER_TCP_ONLY. Landlock's port rules see neither other protocols nor a fast open.
- rules:
    - names: socket
      args: [{index: 0, in: [AF_INET, AF_INET6]}, {index: 1, mask: 0xf, ne: SOCK_STREAM}]
      action: errno(EACCES)
    - names: socket
      args: [{index: 0, in: [AF_INET, AF_INET6]}, {index: 2, notIn: [0, IPPROTO_TCP]}]
      action: errno(EPROTONOSUPPORT)
    - {names: [sendto, sendmmsg], args: [{index: 3, mask: MSG_FASTOPEN, ne: 0}], action: deny}
    - {names: sendmsg, args: [{index: 2, mask: MSG_FASTOPEN, ne: 0}], action: deny}

# FILTER_NO_UNIX. One end of a datagram pair can still send to any address.
- rules:
    - {names: socket, args: [{index: 0, eq: AF_UNIX}], action: errno(EACCES)}
    - names: socketpair
      args: [{index: 1, mask: 0xf, notIn: [SOCK_STREAM, SOCK_SEQPACKET]}]
      action: errno(EACCES)

# FILTER_NO_HOST_IPC
- rules:
    - names: [shmget, shmat, shmctl, semget, semop, semtimedop, semctl, msgget, msgsnd, msgrcv,
              msgctl, mq_open, mq_unlink]
      action: deny
    # A limit on CPU time would kill another process, past Landlock's wall for signals.
    - {names: prlimit64, args: [{index: 0, ne: 0}], action: deny}
