#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# packages.sh on systems that this one is not, played by mock commands; bash completion; and
# the tests that "make check" chooses.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# packages_with NAME=SCRIPT...: run packages.sh with these commands and the basic tools alone.
packages_with() {
	local bin tool mock

	bin=$(mktemp -dp "$work")
	for tool in dirname echo env fold realpath sed sort xargs; do
		ln -s "$(type -P $tool)" "$bin"
	done
	for mock; do
		printf '#!/bin/sh\n%s\n' "${mock#*=}" >"$bin/${mock%%=*}"
		chmod +x "$bin/${mock%%=*}"
	done
	: >"$work/calls"
	PATH=$bin "$TOP/scripts/packages.sh" build
}

apt_get="apt-get=echo apt-get \"\$@\" >>'$work/calls'"
sudo="sudo=echo sudo \"\$@\" >>'$work/calls'"
lacks_hwloc='dpkg-query=case "$*" in *libhwloc-dev) exit 1 ;; esac; echo installed'

root_installs_what_is_missing() {
	says 'Installing .*: libhwloc-dev$' packages_with 'id=echo 0' "$apt_get" "$lacks_hwloc"
	says '^apt-get .* install -y --no-install-recommends libhwloc-dev$' cat "$work/calls"
}

others_use_sudo() {
	says 'sudo.*: libhwloc-dev$' packages_with 'id=echo 1000' "$apt_get" "$sudo" "$lacks_hwloc"
	says '^sudo .*apt-get .* install .* libhwloc-dev$' cat "$work/calls"
}

nothing_missing_runs_nothing() {
	packages_with 'id=echo 1000' "$apt_get" "$sudo" 'dpkg-query=echo installed'
	[[ ! -s $work/calls ]]
}

# "sudo make install" has root's cache, which is empty.
installing_needs_no_cache() {
	make -C "$TOP" install O="$(realpath --relative-base="$TOP" "$O")" DESTDIR="$work/staged" \
		CACHE="$work/cache" KERNEL_TARBALL=/nonexistent
	[[ -x $work/staged/usr/local/bin/layoutlab && ! -e $work/cache ]]
}

# completions WORD...: what bash offers for the last word.
completions() {
	local COMP_WORDS=("$O/layoutlab" "$@") COMP_CWORD=$# COMPREPLY=()

	# shellcheck source=scripts/completion.bash
	. "$TOP/scripts/completion.bash"
	set +eu
	_layoutlab "$O/layoutlab" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	echo "${COMPREPLY[*]}"
}

every_folder_has_tests() {
	local folder tests test

	cd "$TOP"
	for folder in $(find user -type d) kmod/core; do
		tests=$(scripts/check.sh --list "$folder/new.c")
		for test in $tests; do
			ls "selftests/user/$test.c"
		done
	done
}

build_in "$O" layoutlab
check "root installs only what is missing" root_installs_what_is_missing
check "other users go through sudo, and are told what for" others_use_sudo
check "nothing is run when nothing is missing" nothing_missing_runs_nothing
check "without sudo, the command for root is given" refuses 'apt-get install libhwloc-dev$' \
	packages_with 'id=echo 1000' "$apt_get" "$lacks_hwloc"
check "without apt, the packages are named" says 'libhwloc-dev' packages_with
check "make module explains missing headers" refuses 'no configured kernel headers' \
	make -C "$TOP" module KDIR="$work"
check "installing what is built downloads nothing" installing_needs_no_cache
check "commands complete" says '^explain$' completions expl
check "options complete" says '^--backend$' completions run --back
check "an option's choices complete" says '^kernel$' completions run --backend k
check "built-ins complete" says 'particle8' completions run part
check "make check has tests for each folder, which all exist" every_folder_has_tests
check "make check adds the test of a file's name, and runs none twice" \
	says '^sweep_test run_test .*doctor_test$' "$TOP/scripts/check.sh" --list user/cmd/sweep.c run
check "make check refuses an unknown test" refuses 'no selftests/user/swep_test.c' \
	"$TOP/scripts/check.sh" --list model swep
finish
