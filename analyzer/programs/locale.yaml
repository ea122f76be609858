flags: -a|--all-locales -c|--category-name -k|--keyword-name
operands: text...
examples:
  read-only: [locale, locale -a]
