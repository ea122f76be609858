style: single-dash
flags: -productName|--productName -productVersion|--productVersion -buildVersion|--buildVersion
examples:
  read-only: [sw_vers -productVersion]
