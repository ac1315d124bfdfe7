#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# lint.sh [FILE...]: the static checks, on those files or on all. "clang-format -i FILE" mends
# what the first of them finds.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/common.sh"

"$TOP/scripts/packages.sh" build lint
"$TOP/scripts/kit.sh"

if (($#)); then
	files=$(realpath -e --relative-to="$TOP" "$@")
else
	files=$(cd "$TOP" && find . -type f -not -path './.git/*' -not -path "./${O#"$TOP/"}/*" \
		-not -path './build/*' -printf '%P\n' | sort)
fi
cd "$TOP"

# Inputs written as users write them, which are not ours to restyle.
files=$(grep -vE '^docs/examples/|/data/|\.seeds/' <<<"$files") || exit 0

matching() {
	grep -E "$1" <<<"$files" || true
}

# each BATCH COMMAND...: run it on the files of standard input, BATCH at a time on each CPU.
each() {
	nice xargs -r -d '\n' -P "$(nproc)" -n "$@"
}

c_files=$(matching '\.[ch]$')
sh_files=$(matching '\.(sh|bash)$|^\.ci/run$')
# kmod/core is compiled both ways. The tests are left to -Werror in "make test".
user_sources=$(matching '^(user/.*|kmod/(core|gen|experiments)/.*)\.c$')
kernel_sources=$(matching '^kmod/(core/)?[^/]*\.c$')
mapfile -t user_flags < <(make -s print-USER_CPPFLAGS print-WARNINGS)
user_flags+=(-std=gnu11 -DLL_VARIANT=sse2 -DLL_VECTOR_BYTES=16)

lint_licence() {
	! printf '%s\n' "$c_files" "$sh_files" | grep . |
		each 1000 grep -L 'SPDX-License-Identifier: GPL-2.0' | sed 's/$/: no SPDX line/' | grep .
}

# The templates, and the files that print C for an emitted header, must not bind it to the GPL.
lint_emitted() {
	local file status=0

	for file in $(matching '^user/.*/templates/|^(user/source/c/view|kmod/gen/nest)\.c$') \
		$(matching '^user/.*\.c$' | each 1000 grep -lE '^#include ".*(writer|splice)\.h"'); do
		head -n1 "$file" | grep -q 'SPDX-License-Identifier: GPL-2.0 OR MIT-0$' &&
			grep -qF -e " $file" -e " ${file%/*}/*" debian/copyright && continue
		echo "$file: must be GPL-2.0 OR MIT-0, in its SPDX line and in debian/copyright"
		status=1
	done
	return $status
}

# The whole tree takes no longer than one file would.
lint_layers() {
	scripts/layers.sh
}

lint_format() {
	printf %s "$c_files" | each 50 clang-format --dry-run -Werror
}

lint_checkpatch() {
	local checkpatch=(perl "$KIT/scripts/checkpatch.pl" --file) status=0
	# Advice to use what only the kernel has, which code built for user space cannot take.
	local kernel_only=ENOSYS,PREFER_DEFINED_ATTRIBUTE_MACRO,SSCANF_TO_KSTRTO,VOLATILE
	# And what it makes of the format strings of json_pack().
	local misread=REPEATED_WORD

	matching '^kmod/compat\.h$' |
		each 1 "${checkpatch[@]}" --ignore LINUX_VERSION_CODE,CONSTANT_COMPARISON || status=1
	matching '^kmod/[^/]*\.[ch]$' | sed '/compat\.h/d' | each 4 "${checkpatch[@]}" || status=1
	printf %s "$c_files" | sed '\|^kmod/[^/]*$|d' |
		each 8 "${checkpatch[@]}" --ignore $kernel_only,$misread || status=1
	return $status
}

lint_shellcheck() {
	printf %s "$sh_files" | each 8 shellcheck --external-sources --format=gcc
}

lint_gcc() {
	printf %s "$user_sources" | each 16 gcc -fsyntax-only -Werror "${user_flags[@]}"
}

# This reports clang's own warnings too.
lint_tidy() {
	printf %s "$user_sources" | each 8 clang-tidy --quiet --config-file=.clang-tidy \
		-p "$(compile_flags user "${user_flags[@]}")"
}

# compile_flags NAME FLAG...: print a directory that gives clang-tidy these flags.
compile_flags() {
	mkdir -p "$O/lint/$1"
	# The analyzer's deep mode takes longer than all the other checks together.
	printf '%s\n' -working-directory="$PWD" -fno-caret-diagnostics -Xclang -analyzer-config \
		-Xclang mode=shallow,max-nodes=10000 "${@:2}" >"$O/lint/$1/compile_flags.txt"
	echo "$O/lint/$1"
}

# Kbuild runs gcc and sparse, and leaves the paths and macros that clang-tidy needs.
lint_kernel() {
	local kdir stage source flags objects

	[[ -n $kernel_sources ]] || return 0
	kdir=$(selftests/vm/kernel.sh 6.1)/build
	mapfile -t objects < <(sed 's/_vector\.c$/_vector-scalar.c/; s/\.c$/.o/' <<<"$kernel_sources")
	stage=$(scripts/module.sh "$kdir" W=1 C=2 CF=-Wsparse-error KCFLAGS='-Werror -g0' \
		"${objects[@]}") || return
	stage=${stage%/*}
	for source in $(matching '^kmod/[^/]*\.c$'); do
		source=${source##*/}
		mapfile -t flags < <(head -n1 "$stage/kmod/.${source%.c}.o.cmd" |
			grep -oP ' \K(-[ID]|-include )\S+' | xargs -n1)
		# The kernel's paravirt macros initialise variables with themselves.
		(cd "$kdir" && echo "$TOP/kmod/$source" | each 1 clang-tidy --quiet \
			--checks=-clang-analyzer-core.uninitialized.Assign \
			-p "$(compile_flags kernel -nostdinc -std=gnu11 -O2 -w "${flags[@]}")") || return
	done
}

failed=()
for check in licence emitted layers format checkpatch shellcheck gcc tidy kernel; do
	SECONDS=0
	"lint_$check" || failed+=("$check")
	(($#)) || printf 'lint %-12s %4d s\n' $check $SECONDS
done
((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
