style: raw
handler: find
traits: runs-per-file
examples:
  read-only:
    - find src -name '*.c' -o -type d
    - find . -path ./.git -prune -o -name '*.c' -exec grep -l TODO {} +
    - find src -type f -exec sh -c 'wc -l "$1"' sh {} \;
    - find src -maxdepth 1 -newer README.md -printf '%p\n'
    - find outlink -type f
    - find src -newermt 2020-01-01
  confined:
    - find build -name '*.o' -delete
    - find src -name '*.c' -exec cp {} {}.orig \;
    - find src -fprint made
  unproven:
    - find ..
    - find outlink/ -type f
    - find -L links
    - find links -exec cat {} +
    - find . -name '.e*' -exec cat {} \;
    - find src -okdir ls \;
    - find src -newer ../notes.txt
    - find src -newermt 'TZ="@WS@/.env" 2020-01-01'
    - find -files0-from paths.txt
    - find . -name HEAD -delete
