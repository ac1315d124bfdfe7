#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The model against cachegrind on the same repeated pass and the same caches, and at a billion
# records. Cachegrind's start-up is taken off its time; the model's is left in.

# shellcheck source=selftests/bench/common.sh
. "$(dirname "$0")/common.sh"

caches=(--cache 32K:8 --cache 512K:8 --cache 8M:16 --tlb 1536:6)

gcc -O2 -I"$TOP/kmod" -o "$SCRATCH/pass" "$BENCH/model_pass.c" "$TOP/kmod/core/order.c"

# typical COMMAND...: the median of three times.
typical() {
	for _ in 1 2 3; do
		seconds "$@"
	done | median
}

cachegrind() {
	valgrind --tool=cachegrind --cache-sim=yes --D1=32768,8,64 --LL=8388608,16,64 \
		--log-file="$SCRATCH/log" --cachegrind-out-file="$SCRATCH/profile" "$SCRATCH/pass" "$@"
}

model() {
	"$LAYOUTLAB" model particle8 --loop sum_one --layout aos "${caches[@]}" "$@"
}

peer=$(calc "$(typical cachegrind 30000000 aos_scan) - $(typical cachegrind 30000000)")
figure "model, sequential, 30M records: against cachegrind" \
	"$(calc "$peer / $(typical model -n 30M)")" '>=' 100

peer=$(calc "$(typical cachegrind 3000000 indices aos_indexed) - $(typical cachegrind 3000000 indices)")
figure "model, random, 3M records: against cachegrind" \
	"$(calc "$peer / $(typical model -n 3M --order random)")" '>=' 2
figure "model --exact, the same" \
	"$(calc "$peer / $(typical model -n 3M --order random --exact)")" '>=' 2
shuf -i 0-2999999 >"$SCRATCH/order"
figure "model, the same from an index file" \
	"$(calc "$peer / $(typical model --order "file:$SCRATCH/order")")" '>=' 2

for order in sequential stride:5; do
	billion=("$LAYOUTLAB" model order -n 1e9 --order "$order" --layout all)
	figure "model, $order, 1e9 records, all layouts: time" \
		"$(calc "$(typical "${billion[@]}") * 1000")" '<=' 50 ' ms'
	/usr/bin/time -f %M -o "$SCRATCH/memory" "${billion[@]}" >/dev/null
	figure "model, $order, 1e9 records, all layouts: memory" \
		"$(calc "$(<"$SCRATCH/memory") / 1024")" '<=' 16 ' MiB'
done

figure "model: share of the time of run particle8" \
	"$(calc "100 * $(typical "$LAYOUTLAB" model particle8) / $(seconds "$LAYOUTLAB" run particle8)")" \
	'<=' 10 %
