# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
#
# Sourced after common.sh: unpack Debian packages into the cache without installing them.
#
# apt runs on package lists of its own. That needs no root, and leaves the host without a foreign
# architecture or a guest's kernel. LISTS below is an architecture, for the host's own sources, or
# ARCH@SUITE for one suite of Debian's.

DEBIAN_KEYRING=/usr/share/keyrings/debian-archive-keyring.gpg

# An unrelated source that is down fails the update, but does not matter if libc6 is listed.
update_lists() {
	quietly apt-get -c apt.conf update || apt-cache -c apt.conf show libc6 >/dev/null
}

# archive_of SUITE: where the host gets that suite of Debian's, if it does.
archive_of() {
	# shellcheck disable=SC2016 # apt fills it in.
	apt-get -c apt.conf indextargets --format '$(REPO_URI)' 'Origin: Debian' "Codename: $1" |
		sed -n '1s|/$||p'
}

# Debian 12 has Linux 6.12 only in its security archive, which a minimal system does not list.
add_security_archive() {
	local main

	main=$(archive_of bookworm)
	[[ -n $main && -z $(archive_of bookworm-security) ]] || return 0
	[[ ! -e /etc/apt/sources.list ]] || cp /etc/apt/sources.list .
	printf '\ndeb %s-security bookworm-security main\n' "$main" >>sources.list
	echo "Dir::Etc::SourceList \"$PWD/sources.list\";" >>apt.conf
	update_lists
}

# configure_apt ARCH: keep apt's state in the current directory.
configure_apt() {
	mkdir -p lists/partial
	cat >apt.conf <<-END
		#clear APT::Update;
		#clear APT::Architectures;
		APT::Architecture "$1";
		APT::Sandbox::User "$(id -un)";
		Acquire::Languages "none";
		Acquire::Retries "3";
		Dir::State "$PWD";
		Dir::State::status "none";
		Dir::Cache "$PWD";
		Dir::Cache::pkgcache "pkgcache.bin";
		Dir::Cache::srcpkgcache "srcpkgcache.bin";
	END
}

# Where the host gets Debian's main archive.
debian_archive() {
	# shellcheck disable=SC2016 # apt fills it in.
	private_apt "$(dpkg --print-architecture)" get indextargets --format '$(REPO_URI)' \
		'Origin: Debian' | grep -v security | sed -n 1p | grep . ||
		die "apt lists no Debian archive"
}

# list_suite deb|deb-src SUITE: make that the only source of the apt in the current directory.
list_suite() {
	local archive

	archive=$(debian_archive)
	echo "$1 [signed-by=$DEBIAN_KEYRING] $archive $2 main" >sources.list
	cat >>apt.conf <<-END
		Dir::Etc::SourceList "$PWD/sources.list";
		Dir::Etc::SourceParts "none";
	END
	quietly apt-get -c apt.conf update
}

fetch_lists() {
	configure_apt "${1%@*}"
	if [[ $1 == *@* ]]; then
		list_suite deb "${1#*@}"
	else
		update_lists && add_security_archive
	fi
}

# private_apt LISTS get|cache ARG...
private_apt() {
	# The archive drops superseded kernels, so lists are good for a day only.
	local lists=$CACHE/apt/$1

	[[ ! -e $lists/.complete ]] || find "$lists/.complete" -mtime +0 -delete
	cached "$lists" fetch_lists "$1" >&2
	"apt-$2" -c "$lists/apt.conf" "${@:3}"
}

# depends LISTS PACKAGE: its direct dependencies, one a line.
depends() {
	private_apt "$1" cache depends "$2" | awk '$1 == "Depends:" { print $2 }'
}

# unpack LISTS PACKAGE...: the packages' files, below the current directory.
unpack() {
	local deb

	quietly private_apt "$1" get download "${@:2}" || return
	for deb in *.deb; do
		dpkg-deb -x "$deb" . || return
		rm "$deb"
	done
}

# Sources come from Debian 12 on any host, since recipes are written for its versions.
fetch_source_lists() {
	configure_apt "$(dpkg --print-architecture)"
	list_suite deb-src bookworm
}

# unpack_source PACKAGE DIR: a source package with Debian's patches applied, as the new DIR.
unpack_source() {
	local lists=$CACHE/apt/source download

	[[ ! -e $lists/.complete ]] || find "$lists/.complete" -mtime +0 -delete
	cached "$lists" fetch_source_lists >&2
	download=$(mktemp -d "$2.XXXXXX")
	(cd "$download" && quietly apt-get -c "$lists/apt.conf" source -d --only-source "$1") &&
		quietly dpkg-source --no-copy --no-check -x "$download"/*.dsc "$2" &&
		rm -rf "$download" "$2/.pc"
}

# newest_kernel_source LISTS: the name of that package. Ubuntu's have three numbers.
newest_kernel_source() {
	private_apt "$1" cache pkgnames linux-source- | grep -xE 'linux-source-[0-9.]+' | sort -V |
		tail -n 1
}

# fetch_kernel_tarball LISTS [PACKAGE]: as linux.tar in the current directory.
fetch_kernel_tarball() {
	local package ways="Name one with KERNEL_SOURCE_PACKAGE=NAME, or a tarball with KERNEL_TARBALL=PATH."

	package=${2:-$(newest_kernel_source "$1")} || die "apt has no linux-source package" "$ways"
	echo "Downloading $package (about 150 MB) into $CACHE" >&2
	unpack "$1" "$package" || die "apt cannot get $package" "$ways"
	mv "$(find usr/src -type f -name 'linux-source-*.tar.*')" linux.tar
	rm -r usr
}

# extract_kernel TAR_ARG...: files of the kernel's source, below the current directory.
extract_kernel() {
	local tarball=${KERNEL_TARBALL:-$CACHE/source/linux.tar}

	if [[ -z ${KERNEL_TARBALL:-} ]]; then
		command -v apt-get >/dev/null ||
			die "the kernel's source comes through apt, which this system lacks" \
				"Set KERNEL_TARBALL to the absolute path of a tarball of Linux 6.12 or later."
		cached "$CACHE/source" fetch_kernel_tarball "$(dpkg --print-architecture)" \
			"${KERNEL_SOURCE_PACKAGE:-}"
	fi
	tar -xf "$tarball" --strip-components=1 --wildcards --no-wildcards-match-slash "$@"
}
