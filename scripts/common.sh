# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by the set-up and test scripts: paths, errors, and the download cache.

set -euo pipefail
shopt -s inherit_errexit nullglob

TOP=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
CACHE=$(realpath -m "${CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/layoutlab}")
KIT=$CACHE/kit
O=$(cd "$TOP" && realpath -m "${O:-build}")
# The suite of Debian's that has the newest released kernel.
NEWEST_SUITE=trixie-backports
export TOP CACHE KIT O NEWEST_SUITE

# A script's own runs of make must not inherit the caller's options or jobserver.
unset MAKEFLAGS MFLAGS MAKELEVEL

die() {
	printf '%s: %s\n' "${0##*/}" "$1" >&2
	shift
	(($# == 0)) || printf '  %s\n' "$@" >&2
	exit 1
}

# quietly COMMAND...: show the command's output only if it fails.
quietly() {
	local output

	output=$("$@" 2>&1) || {
		printf '%s\n' "$output" >&2
		return 1
	}
}

# kernel_make ARG...: make in a tree of the kernel's, which reads O, CC and others from the
# environment in its own sense.
kernel_make() {
	env -i PATH="$PATH" HOME="$HOME" nice make --no-print-directory -j"$(nproc)" "$@"
}

# build_in DIR [NAME=VALUE | TARGET]...: make the targets, which are files below DIR.
build_in() {
	local dir arguments=() argument

	# Spelt as a plain "make" spells it, since dependency files name their targets by it.
	dir=$(realpath -m --relative-base="$TOP" "$1")
	for argument in "${@:2}"; do
		[[ $argument == *=* ]] || argument=$dir/$argument
		arguments+=("$argument")
	done
	locked "$1/.lock" quietly nice make -C "$TOP" -j"$(nproc)" O="$dir" "${arguments[@]}"
}

# mirror SOURCE DIR: make DIR/NAME a tree of links to SOURCE's files, to build in.
mirror() {
	mkdir -p "$2"
	find "$2" -xtype l -delete
	cp -rsn "$1" "$2"
}

# locked FILE COMMAND...: run the command while no other holds FILE.
locked() {
	mkdir -p "${1%/*}"
	(
		flock 8
		"${@:2}"
	) 8>"$1"
}

# cached DIR FUNCTION [ARG...]: unless DIR is complete, empty it and call FUNCTION inside it.
#
# Several checkouts share the cache, so one fills DIR while the others wait. DIR is filled in
# place because build trees remember their own path; .complete tells it from an interrupted one.
cached() {
	local dir=$1

	shift
	[[ ! -e $dir/.complete ]] || return 0
	mkdir -p "${dir%/*}"
	(
		flock 9
		[[ ! -e $dir/.complete ]] || exit 0
		rm -rf "$dir"
		mkdir "$dir"
		cd "$dir"
		"$@"
		# Explicit, because "set -e" is off below a caller's "||".
		status=$?
		((status == 0)) || exit "$status"
		touch "$dir/.complete"
	) 9>"$dir.lock"
}

# digest: a short name for standard input, so that a cache entry follows its recipe.
digest() {
	sha256sum | cut -c1-8
}
