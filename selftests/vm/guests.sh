# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2034 # The variables are for the scripts that source this.
#
# The guests. A flavour is the tail of Debian's linux-headers-FLAVOUR, or "debug".

guest_table() {
	cat <<-END
		6.1		amd64	amd64		2
		6.12		amd64	6.12-amd64	2
		rt		amd64	6.12-rt-amd64	2
		debug		amd64	debug		2
		preempt		amd64	6.12-amd64	1
		arm64-6.1	arm64	arm64		1
		arm64-6.12	arm64	6.12-arm64	1
	END
}

guest_names() {
	guest_table | cut -f1
}

# select_guest NAME: set guest, arch, flavour and cpus.
select_guest() {
	while read -r guest arch flavour cpus; do
		[[ $guest != "$1" ]] || return 0
	done < <(guest_table)
	die "no guest is called '$1'" "The guests are: $(guest_names | xargs)"
}
