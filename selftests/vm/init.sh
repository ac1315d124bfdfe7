#!/bin/busybox sh
# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=dash
#
# The guest's first process. It runs /command with its output on one serial port, and writes
# the exit status to another, so that nothing a test or the kernel prints can pass for a result.

/bin/busybox --install -s
export PATH=/usr/bin:/bin:/usr/sbin:/sbin HOME=/tmp LAYOUTLAB=/usr/bin/layoutlab

mount -t devtmpfs dev /dev
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t tmpfs tmp /tmp
mount -t cgroup2 cgroup /sys/fs/cgroup
mount -t debugfs debugfs /sys/kernel/debug
mount -t tracefs tracefs /sys/kernel/tracing
ln -s /proc/self/fd /dev/fd
ln -s /proc/self/fd/1 /dev/stdout
ln -s /proc/self/fd/2 /dev/stderr

# suite.sh scans for leaks when the tests are over. Each scan takes many seconds here.
[ ! -e /sys/kernel/debug/kmemleak ] || echo scan=off >/sys/kernel/debug/kmemleak

modules=/lib/modules/$(uname -r)
export LAYOUTLAB_KO="$modules/layoutlab.ko"
mkdir -p "$modules"
mv /layoutlab.ko "$LAYOUTLAB_KO"
echo layoutlab.ko: >"$modules/modules.dep"

# run.sh names the two ports on the kernel's command line, which passes them on as variables.
output=/dev/${output_tty:?}
result=/dev/${result_tty:?}
# A test that gives up root may open /dev/stdout again.
chmod a+w "$output"

echo '<2>layoutlab guest: started' >/dev/kmsg
cd /tmp || exit
setsid -c sh /command <>"$output" >&0 2>&0
status=$?

# Setting a terminal's modes waits until what was written to it has left.
stty -F "$output" sane
echo "$status $(cat /proc/sys/kernel/tainted) " >"$result"
stty -F "$result" sane
echo '<2>layoutlab guest: finished' >/dev/kmsg
reboot -f
