style: gnu
flags: -s|--silent|--quiet
examples:
  read-only: [tty]
