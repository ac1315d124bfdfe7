# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced by the corpus's scripts: read a package's recipe, and prepare its tree in the cache.
#
# A recipe is packages/NAME.sh, where NAME is a Debian source package. It sets:
#
#   kind      what the program is, and how it is built
#   build     the command that builds the prepared tree
#   workload  the command whose time matters; its output is the same on every run
#   tests     the command that runs the package's own tests in a built tree, if it has any
#   prepare   a function that configures the unpacked source and writes the inputs

# shellcheck source=scripts/common.sh
. "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"

CORPUS=$TOP/selftests/corpus
export LC_ALL=C.UTF-8

# generate KIND COUNT: a seeded input, on standard output.
generate() {
	python3 -B "$CORPUS/inputs.py" "$@"
}

fetch_package() {
	unpack_source "$1" "$PWD/tree" && cd tree || return
	# A shell of its own, since "set -e" is off below a caller's "||".
	quietly bash -c ". '$CORPUS/recipe.sh'; $(declare -f prepare); prepare"
}

# read_recipe NAME: also sets $tree, where the package's prepared source is kept.
# shellcheck disable=SC2034,SC2317 # The callers use what it defines.
read_recipe() {
	[[ -e $CORPUS/packages/$1.sh ]] ||
		die "the corpus has no package $1" "Its recipes are in $CORPUS/packages."
	package=$1 kind='' build=make workload='' tests='' tree=$CACHE/corpus/$1/tree
	prepare() { :; }
	# shellcheck source=/dev/null
	. "$CORPUS/packages/$1.sh"
}

# Download and prepare the package anew if its recipe or the generator of inputs has changed.
prepare_package() {
	local dir=${tree%/*} stamp

	stamp=$dir/recipe-$({ declare -f prepare && cat "$CORPUS/inputs.py"; } | digest)
	[[ -e $stamp ]] || rm -f "$dir/.complete"
	cached "$dir" fetch_package "$package" && touch "$stamp"
}
