#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# run.sh GUEST			run the guest's test suites
# run.sh GUEST COMMAND...	run a shell command line there, with the module loaded
# run.sh GUEST --shell		open a shell there, with the module loaded
#
# Fails if the command does, if the guest dies or hangs, or if its kernel warns after booting.
# docs/testing.md lists the variables that it reads.

# shellcheck source=scripts/common.sh
. "$(dirname "$0")/../../scripts/common.sh"
# shellcheck source=selftests/vm/guests.sh
. "$TOP/selftests/vm/guests.sh"

vm=$TOP/selftests/vm
limit_s=${TIMEOUT:-1500}
# From include/linux/panic.h: bad page (5), oops (7), warning (9) and soft lockup (14).
bad_taints=$((1 << 5 | 1 << 7 | 1 << 9 | 1 << 14))

# A serial line tells the guest nothing of the terminal.
shell_command() {
	[[ ! -t 0 ]] || stty size | xargs printf 'stty rows %d cols %d\n'
	cat <<-END
		export TERM=$(printf %q "${TERM:-dumb}")
		ln -s \$LAYOUTLAB_KO . && insmod layoutlab.ko || exit
		echo 'The module is loaded, at /sys/kernel/layoutlab. Try: layoutlab run point -n 1000'
		echo 'Leave with exit, or stop QEMU with Ctrl-A x.'
		sh -i; true
	END
}

write_command() {
	case $* in
	'') echo "stty -onlcr; exec /suite.sh $suites" ;;
	--shell) shell_command ;;
	*) printf '%s\n' 'stty -onlcr; modprobe layoutlab || exit' "$*" ;;
	esac
}

make_initramfs() {
	local module

	module=${MODULE:-$("${in_root[@]}" "$TOP/scripts/module.sh" "$kernel/build" "${cross[@]}" \
		"${strict[@]}")}
	"$vm/programs.sh" "$arch"
	mkdir "$work/root"
	"$triplet-strip" --strip-debug -o "$work/root/layoutlab.ko" "$module"
	ln -sf "$module" "$O/vm/$guest.ko"
	write_command "$@" >"$work/root/command"
	# shellcheck disable=SC2086 # FILES is a list.
	[[ -z ${FILES:-} ]] || { mkdir "$work/root/files" && cp -rL $FILES "$work/root/files"; }
	pack "$work/root" | cat "$O/vm/$arch.cpio" - >"$work/initramfs"
}

# describe_machine OUTPUT_CHARDEV: set qemu to the command that boots the guest. The caller sets
# idle to "off" to have the instruction clock skip the guest's sleeps.
describe_machine() {
	local options="rdinit=/init.sh loglevel=5 panic=-1 oops=panic mitigations=off"

	if [[ $arch == arm64 ]]; then
		qemu=(qemu-system-aarch64 -machine virt -cpu neoverse-n1 -serial chardev:console
			-device 'pci-serial-2x,chardev1=output,chardev2=result')
		options+=" console=ttyAMA0 output_tty=ttyS0 result_tty=ttyS1"
	else
		qemu=(qemu-system-x86_64 -cpu 'max,la57=off' -vga none -serial chardev:console
			-serial chardev:output -serial chardev:result)
		# Left to check its timers, a kernel on a busy host distrusts them or panics.
		options+=" console=ttyS0 output_tty=ttyS1 result_tty=ttyS2 tsc=reliable no_timer_check"
		options+=" tsc_early_khz=$(tsc_khz) preempt=full"
	fi
	# Under KASAN a batch of RCU callbacks takes longer than a slice, and as a softirq it would be
	# counted to whichever slice it interrupts.
	[[ $guest != preempt ]] || options+=" rcutree.use_softirq=0"
	((cpus > 1)) || qemu+=(-icount "shift=0,sleep=$idle")
	# The MP table, which the debug kernel reads, lists one CPU a socket.
	qemu+=(-smp "$cpus,sockets=$cpus" -m "${MEMORY:-1G}" -nic none -display none -monitor none -no-reboot
		-chardev "file,id=console,path=$console" -chardev "file,id=result,path=$work/result"
		-chardev "$1,id=output" -kernel "$kernel/vmlinuz" -initrd "$work/initramfs"
		-append "$options cryptomgr.notests ${APPEND:-}")
}

# The guest reads the host's time-stamp counter, or counts instructions at one a nanosecond. Its
# own calibration against an emulated timer fails on a busy host, leaving it a clock of jiffies.
tsc_khz() {
	if ((cpus > 1)); then
		awk '$1 == "bogomips" { printf "%d", $3 * 500; exit }' /proc/cpuinfo
	else
		echo 1000000
	fi
}

# Nested virtual machines offer a /dev/kvm that hangs its guests, so it has to prove itself.
kvm_works() {
	[[ $arch == amd64 && $cpus -gt 1 && -w /dev/kvm ]] || return
	describe_machine null
	timeout --foreground -s KILL 4 "${qemu[@]}" -accel kvm </dev/null &>/dev/null || true
	grep -q 'guest: started' "$console"
}

boot_shell() {
	local accel=tcg idle=on

	! kvm_works || accel=kvm
	echo "Booting $guest under $accel"
	describe_machine stdio,signal=off,mux=on
	"${qemu[@]}" -accel $accel
}

boot() {
	local idle=off

	describe_machine stdio
	# Through a pipe, because QEMU makes its output non-blocking for all who share it.
	timeout --foreground -k 5 "$limit_s" "${qemu[@]}" -accel tcg </dev/null | cat || true
}

# The console shows nothing milder than a warning.
new_warnings() {
	tr -d '\r' <"$console" | sed '1,/guest: started/d; /guest: finished/,$d' |
		grep -Evf <(grep '^[^#]' "$vm/harmless-warnings")
}

judge() {
	local status tainted

	if ! read -r status tainted _ <"$work/result"; then
		tail -n 60 "$console" >&2
		die "$guest crashed, or did not finish in $limit_s s" "Its console: $console"
	fi
	if new_warnings >&2 || ((tainted & bad_taints)); then
		die "the kernel of $guest warned" "Its console: $console"
	fi
	return "$status"
}

select_guest "${1:-}"
select_arch "$arch"
shift
kernel=$("$vm/kernel.sh" "$guest")
console=$O/vm/$guest.console
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

if [[ $* == --shell ]]; then
	echo "Building the module and the CLI for $guest, which takes a minute or two the first time"
	make_initramfs "$@"
	boot_shell
else
	make_initramfs "$@"
	boot
fi
judge
