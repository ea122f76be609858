style: gnu
flags: -s|--silent|--quiet
output: {is: words}
examples:
  read-only: [tty]
