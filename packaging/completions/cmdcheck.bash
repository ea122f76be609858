# Completion of cmdcheck, polc and polrun. Options are read from --help, so they match the program.
# shellcheck shell=bash

_cmdcheck_offer() {
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}

_cmdcheck() {
	local program=${1##*/} current=$2 previous=$3 subcommand=${COMP_WORDS[1]} words=
	# bash splits --mode=auto into three words.
	[[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}
	[[ $program != polrun && $subcommand == [a-z]* && $COMP_CWORD -gt 1 ]] || subcommand=

	case $previous in
	--mode) words='plan manual smart auto full' ;;
	--shell) words='bash sh zsh' ;;
	--decision | --would) words='allow sandbox ask deny' ;;
	--network) words='off registries allowlist open' ;;
	--emit) words='bundle bpf asm sbpl' ;;
	--arch) words='x86_64 aarch64' ;;
	--as) words='managed user project' ;;
	--workspace | --cwd | -w)
		compopt -o filenames 2>/dev/null
		mapfile -t COMPREPLY < <(compgen -d -- "$current")
		return
		;;
	-c | --)
		mapfile -t COMPREPLY < <(compgen -c -- "$current")
		return
		;;
	esac
	if [[ -z $words && $current == -* ]]; then
		words=$("${1/#\~/$HOME}" ${subcommand:+"$subcommand"} --help 2>/dev/null |
			sed '/^Examples*:/,/^$/d' | grep -oE '(^|[ [(])--?[a-z][a-z-]*' | tr -d ' [(')
	elif [[ -z $words ]]; then
		case "$program $COMP_CWORD $subcommand" in
		'cmdcheck 1 ') words='run parse hook install init trust rules ps stop changes undo replay log doctor' ;;
		'cmdcheck 2 hook' | 'cmdcheck 2 install') words='claude codex gemini cursor copilot opencode' ;;
		'cmdcheck 2 rules') words='list add remove clear end-chat' ;;
		'polc 1 ') words='build check show why diff test import export schema' ;;
		'polc 2 export') words='claude codex gemini opencode cursor copilot' ;;
		'polc 2 why') words='write read connect syscall' ;;
		esac
	fi
	_cmdcheck_offer "$words"
}

complete -o default -F _cmdcheck cmdcheck polc polrun
