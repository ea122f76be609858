style: gnu
reads-input: never
flags: --debug -I|--iso-8601[=] --resolution -R|--rfc-email -u|--utc|--universal
values: --rfc-3339 -v
options:
  # A date that starts with TZ="…" names a file of time zone rules.
  -d|--date: text=[0-9a-zA-SU-Z@+-]*|T[!Z]*
  -r|--reference: inspect
refused:
  -s|--set=: unknown-option sets the clock
  -f|--file=: unknown-value takes dates, and names of time zone files, from data
linux-only: -d
# Any other operand sets the clock.
operands: text=+*
handler: date
examples:
  read-only: [date, date -u +%s, date -d '2 days ago' -Iseconds, date -r README.md,
              echo $(date)]
  unproven: [date 010100002000, date -s now, date -f ../notes.txt]
