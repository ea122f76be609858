style: single-dash
flags: -productName|--productName -productVersion|--productVersion -buildVersion|--buildVersion
examples:
  unproven: [sw_vers other]
