#compdef cmdcheck polc polrun
# Options are read from --help, so they match the program.

local subcommand help line
local -a options match mbegin mend
local -aU flags
[[ $service != polrun && $words[2] == [a-z]* ]] && ((CURRENT > 2)) && subcommand=$words[2]

local previous=$words[CURRENT-1]
compset -P '--[a-z-]##=' && previous=${IPREFIX%=}
case $previous in
--mode) compadd plan manual smart auto full ;;
--shell) compadd bash sh zsh ;;
--decision | --would) compadd allow sandbox ask deny ;;
--network) compadd off registries allowlist open ;;
--emit) compadd bundle bpf asm sbpl ;;
--arch) compadd x86_64 aarch64 ;;
--as) compadd managed user project ;;
--workspace | --cwd | -w) _directories ;;
-c) _cmdstring ;;
--) _command_names -e ;;
*)
	if [[ $PREFIX == -* ]]; then
		help=$(_call_program options $words[1] $subcommand --help 2>/dev/null |
			sed '/^Examples*:/,/^$/d')
		flags=(${(M)${=help//[^a-zA-Z-]/ }:#-(-|)[a-z][a-z-]#})
		for line in ${(f)help}; do
			[[ $line == (#b)' '##(-?,' '|)(-[a-z-]##)(' '[^\ a-z]##|)' '##([^\ ]*) ]] || continue
			options+=("$match[2]:$match[4]")
			flags=(${flags:#$match[2]})
		done
		options+=($flags)
		_describe -t options option options
		return
	fi
	case "$service $CURRENT $subcommand" in
	'cmdcheck 2 ') compadd run parse hook install init trust rules ps stop changes undo replay log doctor ;;
	'cmdcheck 3 hook' | 'cmdcheck 3 install') compadd claude codex gemini cursor copilot opencode ;;
	'cmdcheck 3 rules') compadd list add remove clear end-chat ;;
	'polc 2 ') compadd build check show why diff test import export schema ;;
	'polc 3 export') compadd claude codex gemini opencode cursor copilot ;;
	'polc 3 why') compadd write read connect syscall ;;
	*) _files ;;
	esac
	;;
esac
