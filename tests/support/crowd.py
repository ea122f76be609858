"""crowd.py HOST PORT COUNT: inside polrun, holds COUNT tunnels to an echo server open at once.

Prints how many gave their own bytes back, closes them, and waits for its input to end.
"""

import os
import resource
import socket
import sys

host, port, count = sys.argv[1], sys.argv[2], int(sys.argv[3])
resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
proxy = ("127.0.0.1", int(os.environ["HTTPS_PROXY"].rpartition(":")[2]))
tunnels = [socket.create_connection(proxy, 60).makefile("rwb") for _ in range(count)]
for number, tunnel in enumerate(tunnels):
    tunnel.write(f"CONNECT {host}:{port} HTTP/1.1\r\n\r\n{number}\n".encode())
    tunnel.flush()
print(sum([tunnel.readline() for _ in range(3)][2] == b"%d\n" % number
          for number, tunnel in enumerate(tunnels)), flush=True)
for tunnel in tunnels:
    tunnel.close()
sys.stdin.read()
