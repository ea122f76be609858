aliases: cc g++ c++ clang clang++
style: single-dash anywhere
flags: --version -dumpversion -dumpmachine
unproven: runs-code reads any file that the source names, and starts other programs
unless: --version -dumpversion -dumpmachine
traits: no-prefix
examples:
  read-only: [gcc --version, cc -dumpmachine]
  unproven: [gcc src/main.c, gcc --version @paths.txt, gcc -wrapper bin/tool --version]
