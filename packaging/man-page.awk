# usage: awk -v version=N -f man-page.awk docs/policy.md PAGE
# Fills in a man page's @VERSION@, and its line @KEYS@ from the manual's table of policy keys.

function roff(text) {
	gsub(/`/, "", text)
	gsub(/\\/, "\\e", text)
	gsub(/~/, "\\(ti", text)
	sub(/ \|$/, "", text)
	return text
}

FNR == NR {
	if (/^#/)
		in_keys = $0 == "## Keys"
	if (in_keys && sub(/^\| `/, "") && split($0, cell, / \| /) == 4)
		keys = keys sprintf(".TP\n.B %s\n%s.\n.br\nValue: %s.\nDefault: %s.\n",
			roff(cell[1]), roff(cell[4]), roff(cell[2]), roff(cell[3]))
	next
}

$0 == "@KEYS@" {
	printf "%s", keys
	next
}

{
	sub(/@VERSION@/, version)
	print
}
