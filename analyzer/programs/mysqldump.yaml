aliases: mariadb mongo mongosh sshpass
redact: {value: -p}
examples:
  unproven: [mysqldump shop]
