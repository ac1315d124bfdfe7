# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Bash completion for layoutlab. Every word comes from the program itself, so none can go stale.

_layoutlab() {
	local program=$1 current=$2 previous=$3 command=${COMP_WORDS[1]} words help

	# What follows -- is the user's own command.
	if [[ " ${COMP_WORDS[*]:0:COMP_CWORD} " == *" -- "* ]]; then
		words=
	elif ((COMP_CWORD == 1)); then
		words="--help $("$program" --help 2>/dev/null | sed -nE 's/^  ([a-z]+)  .*/\1/p')"
	else
		help=$("$program" "$command" --help 2>/dev/null)
		if [[ $current == -* ]]; then
			words=$(grep -oE '^ +(-[[:alnum:]], )?--[a-z-]+' <<<"$help" | tr -d ,)
		elif [[ $previous == --+([a-z-]) && $help == *"$previous "[![:space:]]* ]]; then
			words=$(sed -nE "s/.*$previous ([a-z]+(\|[a-z]+)+).*/\1/p" <<<"$help" | tr '|' ' ')
		elif [[ $help == *TARGET* ]]; then
			words=$("$program" list 2>/dev/null | sed -nE 's/^([a-z][a-z0-9_]*) .*/\1/p')
		fi
	fi
	mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

# Where there are no words, file names are offered.
complete -o default -F _layoutlab layoutlab
