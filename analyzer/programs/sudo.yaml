aliases: doas
style: options-first
handler: sudo
flags: >
  -A|--askpass -b|--background -E --preserve-env[=] -H|--set-home -i|--login -k|--reset-timestamp
  -n|--non-interactive -S|--stdin -s|--shell
values: -u|--user -g|--group -p|--prompt -C|--close-from -T|--command-timeout
options: {-D|--chdir: folder}
unproven: runs-code runs a command as another user
traits: launcher leaves-sandbox
examples:
  unproven: [sudo ls, sudo -u nobody A=1 rm -rf build]
