# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2016,SC2034
#
# Compile the kernel's device trees for the boards of one recent system on a chip.

kind='compiler, make, flex and bison'
build='make NO_PYTHON=1 NO_YAML=1 dtc'
workload='for board in boards/*.dts; do ./dtc -q -O dtb "$board" | cksum; done'
tests='make NO_PYTHON=1 NO_YAML=1 check'

prepare() {
	local board

	mkdir linux boards
	(cd linux && extract_kernel '*/arch/arm64/boot/dts/qcom' '*/include/dt-bindings' \
		'*/include/uapi/linux/input-event-codes.h')
	for board in linux/arch/arm64/boot/dts/qcom/x1e*.dts; do
		cpp -nostdinc -undef -P -x assembler-with-cpp -Ilinux/include "$board" \
			"boards/${board##*/}"
	done
	rm -r linux
}
