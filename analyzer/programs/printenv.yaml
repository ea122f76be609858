style: gnu options-first
flags: -0|--null
# Without a name it shows every variable, credentials too.
operands: text...=PATH|HOME|PWD|USER|SHELL|LANG|LC_*|TERM|TZ|TMPDIR|CI|VIRTUAL_ENV default=*
examples:
  read-only: [printenv PATH HOME]
  unproven: [printenv, printenv GITHUB_TOKEN]
