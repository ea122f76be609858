style: gnu
reads-input: never
flags: --ignore-fail-on-non-empty -p|--parents -v|--verbose
operands:
  role: delete... no-follow
  with: {-p: parents}
traits: deletes
examples:
  confined: [mkdir made && rmdir made, mkdir -p a/b && rmdir -p a/b]
  unproven: [rmdir ../proj-old]
