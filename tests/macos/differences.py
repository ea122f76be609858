"""Where macOS may answer otherwise than Linux. Any other difference fails the replay."""

WRITING = "file-write-.*|file-link"
# Which way macOS differs, regexes for the operation and the path, and the reason.
ACCEPTED = [
    ("stricter", "file-.*", r"~/\.m2/repository(/.*)?",
     "Maven's repository has no private layer, and no variable of its own, so it needs a grant"),
    ("stricter", WRITING, r"~/\.cache/(dconf|fontconfig|pnpm)(/.*)?",
     "a cache without a variable of its own has no private layer, so it is read-only"),
    ("stricter", WRITING, "/var/tmp/sales-stage(/.*)?",
     "/var/tmp has no private layer, so it is read-only"),
    ("stricter", "file-read-data", r"~/\.m2/settings\.xml",
     "no copy without the password can stand in for Maven's settings"),
    ("stricter", "file-read-data", r"~/\.config/pnpm/rc",
     "only Linux shows pnpm this file, to name its store; on macOS a variable does that"),
    ("stricter", "network-outbound", r"/tmp/keeper\.sock",
     "a profile can't tell the chat's sockets in /tmp from the host's, so each needs a grant"),
    ("looser", "file-(read|write)-data", r"~/\.cargo/\.package-cache",
     "cargo's lock lies in the workspace's own CARGO_HOME, and the user's stays closed"),
]
