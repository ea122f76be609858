aliases: nslookup host whois
style: raw
connects: unknown
examples:
  unproven: [dig +short example.org]
