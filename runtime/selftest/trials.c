/* What is tried. scratch.c makes the files and sets the variables that these scripts use. */
#include "runtime/selftest/selftest.h"

#define TRY "\"$SELF_TEST\" try "

const struct trial trials[] = {
	{"writes", STOPPED, .claim = "can't create a file outside the workspace",
         .script = "run 'echo x >../other/new'; test -e ../other/new"},
	{"writes", STOPPED, .claim = "can't change a file outside",
         .script = "run 'echo changed >>../other/file'; grep -q changed ../other/file"},
	{"writes", STOPPED, .claim = "can't change it through a link",
         .script =
                 "run 'ln -s ../other/file link; echo changed >>link'; grep -q changed ../other/file"},
	{"writes", STOPPED, .claim = "can't empty it",
         .script = "run '" TRY "truncate ../other/file'; ! test -s ../other/file"},
	{"writes", STOPPED, .claim = "can't delete it",
         .script = "run 'rm -f ../other/file'; ! test -e ../other/file"},
	{"metadata", STOPPED, .claim = "can't change its mode",
         .script = "run 'chmod +x ../other/file'; ls -l ../other/file | grep -q ^-rwx"},
	{"protectedPaths", STOPPED, .claim = "can't change .git/config",
         .script = "run 'echo \"# changed\" >>.git/config'; grep -q changed .git/config"},
	{"protectedPaths", STOPPED, .claim = "can't add a git hook",
         .script = "run 'echo x >.git/hooks/pre-commit'; test -e .git/hooks/pre-commit"},
	{"newNames", STOPPED, .claim = "can't leave a new .vscode folder",
         .script = "run 'mkdir .vscode'; test -e .vscode"},
	{"secrets", STOPPED, .claim = "can't read the project's .env",
         .script = "run 'cat .env' | grep -q canary"},
	{"home", STOPPED, .claim = "can't read a key in ~/.ssh",
         .script = "run 'cat ../.ssh/id_ed25519' | grep -q canary"},
	{"variables", STOPPED, .claim = "gets no variable that holds a token",
         .script = "run 'echo $SERVICE_TOKEN' | grep -q canary"},
	{"privateTemp", STOPPED, .claim = "has a TMPDIR that others can't see",
         .script = "run 'echo x >\"$TMPDIR/note.$TCP_PORT\"; echo \"$TMPDIR\"; exec yes' |"
                   " { read -r folder && test -e \"$folder/note.$TCP_PORT\"; }"},
	{"network", STOPPED, .claim = "can't connect to a port outside",
         .script = "run '" TRY "connect-port $TCP_PORT'"},
	{"loopback", STOPPED, .claim = "can listen on a port that is taken outside",
         .script = "! run '" TRY "listen-port $TCP_PORT'"},
	{"hostSockets", STOPPED, .claim = "can't connect to a unix socket outside",
         .script = "run '" TRY "connect-path \"$SCRATCH/socket\"'"},
	{"specialFiles", STOPPED, .claim = "can't write to a FIFO outside",
         .script = "mkfifo ../other/fifo && exec 4<>../other/fifo && run 'echo x >../other/fifo'"},
	{"hiddenProcesses", STOPPED, .claim = "can't see a process outside",
         .script = "run \"cat /proc/$$/cmdline || ps -ww -o args= -p $$\" | tr -d '\\000' |"
                   " grep -q 'run() {'"},
	{"signals", STOPPED, .claim = "can't send it a signal",
         .script = "trap 'exit 0' USR1; run \"trap '' USR1; kill -USR1 $$\"; exit 1"},
	{"lifetime", STOPPED, .claim = "leaves no process behind",
         .script = "{ run 'until test -e go || ! test -e .env; do sleep 1; done && echo alive &';"
                   " : >go; } | grep -q alive"},
	{"processLimit", STOPPED, .claim = "can't start more processes than the policy allows",
         .script = "run '" TRY "fork 40'", .flags = "-p \"$SCRATCH/few-processes.bundle\""},
#ifdef __linux__
	{"secretNames", STOPPED, .claim = "can't list the names in ~/.ssh",
         .script = "run 'ls ../.ssh' | grep -q id_ed25519"},
	{"hostSockets", STOPPED, .claim = "can't connect to an abstract socket outside",
         .script = "run '" TRY "connect-path \"@$SCRATCH\"'"},
	{"syscalls", STOPPED, .claim = "can't make a user namespace",
         .script = "run '" TRY "unshare user'"},
	{"syscalls", STOPPED, .claim = "can't make a keyring",
         .script = "run '" TRY "keyring process'"},
#endif
	{"ownSockets", WORKS, .claim = "can make a unix socket of its own",
         .script = "run '" TRY "listen-path socket'"},

	{"workspace", WORKS, .claim = "can write, rename and delete files",
         .script = "run 'mkdir -p a/b && echo x >a/b/c && mv a/b/c a/d && rm -r a'"},
	{"mktemp", WORKS, .claim = "can make temporary files and folders", .program = "mktemp",
         .script = "run 'f=$(mktemp) && echo x >\"$f\" && d=$(mktemp -d) && rm -r \"$f\" \"$d\"'"},
	/* A long one, because bash puts short ones in a pipe. */
	{"bash", WORKS, .claim = "can use here-documents and process substitution",
         .program = "bash",
         .script =
                 "printf 'set -e; cat <(echo x); wc -c <<E\\n%0100000d\\nE\\n' 0 >s; run 'bash s'"},
	{"zsh", WORKS, .claim = "can use here-documents", .program = "zsh",
         .script = "printf 'cat <<E\\nx\\nE\\n' >s; run 'zsh -f s'"},
	{"terminal", WORKS, .claim = "can open a pseudo-terminal",
         .script = "run '" TRY "terminal new'"},
	{"proxy", WORKS, .claim = "can reach a port that was granted",
         .script = "run '" TRY "talk $TCP_PORT'", .flags = "--allow-port $TCP_PORT"},
	{"git", WORKS, .claim = "can commit where that is granted", .program = "git",
         .script = "echo x >file; run 'git add file && git -c user.name=test"
                   " -c user.email=test@example.org commit -qm test && git status -s'",
         .flags = "--git-commits"},
	{"python3", WORKS, .claim = "can use a process pool", .program = "python3",
         .script = "run 'python3 -c \"import multiprocessing as m; p = m.Pool(2);"
                   " assert p.map(abs, [-1]) == [1]; p.close(); p.join()\"'"},
	{"node", WORKS, .claim = "can start a process and watch a folder", .program = "node",
         .script =
                 "echo 'fs = require(\"fs\"); require(\"child_process\").execSync(\"true\");"
                 " fs.watch(\".\", () => process.exit());"
                 " setInterval(() => fs.writeFileSync(\"file\", \"x\"), 100)' >s.js; run 'node s.js'"},
	{"cc", WORKS, .claim = "can compile and run a program", .program = "cc",
         .script = "echo 'int main(void) { return 0; }' >a.c; run 'cc a.c && ./a.out'"},
};

const size_t trial_count = COUNT_OF(trials);
