#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# What is installed, from the Debian packages and from a clone, must work without the checkout.
# Everything goes below a temporary directory: nothing is installed on the host.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=scripts/debs.sh
. "$TOP/scripts/debs.sh"
# shellcheck source=selftests/setup/tap.sh
. "$TOP/selftests/setup/tap.sh"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

version=$(dpkg-parsechangelog -l "$TOP/debian/changelog" -S Version)
# deb.sh builds in a clone of a local git URL. Installing from it spares a second build.
clone=$O/deb/layoutlab
staged="$work/staged files"

install_both() {
	# The timed code takes none of the package's flags, so the checkout's objects are the same.
	build_in "$O" layoutlab
	local -x LOOPS_FROM=$O

	"$TOP/scripts/deb.sh"
	dpkg-deb -x "$O"/deb/layoutlab_*.deb package
	dpkg-deb -x "$O"/deb/layoutlab-dkms_*.deb package
	env -u O make -C "$clone" install PREFIX=/opt/layoutlab DESTDIR="$staged"
	rm -rf "$clone"
}

# works PREFIX
works() {
	local cli=(env -i PATH="$PATH" HOME="$work" "$1/bin/layoutlab")

	says "\b$version\$" "${cli[@]}" --version
	says '"layout": *"soa"' "${cli[@]}" run particle8 -n 10000 --layout soa --format json
	says '"loop": *"drift"' "${cli[@]}" run sim.c -n 10000 --layout soa --format json
	compgen -G "$1/share/man/man1/layoutlab.1*"
	test -s "$1/share/bash-completion/completions/layoutlab"
}

# The real dkms, unpacked, on a tree of its own. It would make a signing key for the host if it
# found sign-file, so it is told of one that does not exist.
dkms_builds() {
	local kernel release

	kernel=$("$TOP/selftests/vm/kernel.sh" 6.1)
	release=$(readlink "$kernel/build")
	release=${release##*linux-headers-}
	cached "$CACHE/dkms" unpack "$(dpkg --print-architecture)" dkms
	mkdir dkms
	env -i PATH="$PATH" sign_file=/nonexistent KCFLAGS='-Werror -g0' nice \
		"$CACHE/dkms/usr/sbin/dkms" build "layoutlab/$version" -k "$release" \
		--kernelsourcedir "$kernel/build" --dkmstree "$work/dkms" \
		--sourcetree "$work/package/usr/src" ||
		{ tail -n 20 dkms/layoutlab/*/build/make.log && false; }
	cp dkms/layoutlab/*/*/*/module/layoutlab.ko .
}

cat >sim.c <<'END'
#include <stddef.h>

struct body { float x, vx; double mass; size_t id; };

void drift(struct body *b) { b->x += b->vx; }
END

check "the packages build, and the clone installs" install_both
check "the packaged CLI works without the checkout" works "$work/package/usr"
check "the installed CLI works without the checkout" works "$staged/opt/layoutlab"
check "DKMS builds the packaged module" dkms_builds
finish

MODULE=$work/layoutlab.ko "$TOP/selftests/vm/run.sh" 6.1
"$TOP/selftests/vector_loads.sh" layoutlab.ko
