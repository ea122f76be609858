style: gnu
reads-input: never
flags: -a -g|--group -G|--groups -n|--name -r|--real -u|--user -z|--zero
operands: text...
examples:
  read-only: [id, id -un]
