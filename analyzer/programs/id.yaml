style: gnu
reads-input: never
flags: -a -g|--group -G|--groups -n|--name -r|--real -u|--user -z|--zero
operands: text...
output: {is: integer, if: -u -g, otherwise: words}
examples:
  read-only: [id, id -un, echo $(id) $(id -un)]
