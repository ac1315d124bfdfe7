// SPDX-License-Identifier: GPL-2.0
/* The core's slices, and what happens between them. */
#include <linux/irqflags.h>
#include <linux/preempt.h>
#include <linux/sched/signal.h>
#include <linux/timekeeping.h>
#include <asm/cpufeature.h>

#include "compat.h"
#include "slice.h"

/* Well short of the millisecond that a slice may take: its last step and interrupts add to it. */
#define SLICE_NS (250 * NSEC_PER_USEC)
/* These take microseconds together, and a jiffy a millisecond or more. */
#define CLOCK_READS 256

bool ll_host_has_variant(enum ll_variant variant)
{
	switch (variant) {
#ifdef CONFIG_X86
	case LL_VARIANT_scalar:
	case LL_VARIANT_sse2:
		return true;
	case LL_VARIANT_avx2:
		return boot_cpu_has(X86_FEATURE_AVX2) &&
		       cpu_has_xfeatures(XFEATURE_MASK_SSE | XFEATURE_MASK_YMM, NULL);
	case LL_VARIANT_avx512:
		return boot_cpu_has(X86_FEATURE_AVX512F) && boot_cpu_has(X86_FEATURE_AVX512VL) &&
		       boot_cpu_has(X86_FEATURE_AVX512BW) && boot_cpu_has(X86_FEATURE_AVX512DQ) &&
		       cpu_has_xfeatures(XFEATURE_MASK_YMM | XFEATURE_MASK_AVX512, NULL);
#else
	/* Scalar floating point uses the same registers. */
	case LL_VARIANT_scalar:
	case LL_VARIANT_neon:
		return cpu_have_named_feature(ASIMD);
#endif
	default:
		return false;
	}
}

u64 ll_host_clock_ns(void)
{
	return ktime_get_raw_ns();
}

u64 ll_host_slice_ns(void)
{
	return SLICE_NS;
}

/* Beginning the FPU does not disable preemption everywhere, and needs interrupts on for arm64. */
u64 ll_host_slice_begin(struct ll_host *host, bool irqs_off)
{
	preempt_disable();
	host->strayed |= smp_processor_id() != host->cpu;
	kernel_fpu_begin();
	if (irqs_off)
		local_irq_disable();
	return irqs_off;
}

void ll_host_slice_end(u64 saved)
{
	if (saved)
		local_irq_enable();
	kernel_fpu_end();
	preempt_enable();
}

static int lost_cpu(unsigned int cpu, struct ll_error *error)
{
	return ll_fail(error, -ENODEV, "CPU %u went offline, or the writer may no longer run on it",
		       cpu);
}

/*
 * The clock ends a slice, and one that counts jiffies stands still while interrupts are off. The
 * kernel may fall back on such a clock at any time.
 */
static bool clock_is_fine(void)
{
	u64 last = ll_host_clock_ns();
	u32 changes = 0;

	for (u32 i = 0; i < CLOCK_READS && changes < 2; i++) {
		u64 now = ll_host_clock_ns();

		changes += now != last;
		last = now;
	}
	return changes == 2;
}

int ll_host_yield(struct ll_host *host, struct ll_error *error)
{
	cond_resched();
	if (signal_pending(current))
		return ll_fail(error, -EINTR, "interrupted by a signal");
	if (!host)
		return 0;
	if (host->failure && READ_ONCE(*host->failure))
		return ll_fail(error, -ECANCELED, "another thread failed");
	if (host->strayed || raw_smp_processor_id() != host->cpu)
		return lost_cpu(host->cpu, error);
	if (!clock_is_fine())
		return ll_fail(error, -ETIME,
			       "the kernel's clock is too coarse: choose another clocksource");
	return 0;
}

/* Affinity, not migrate_disable(), which would make CPU hotplug wait while we allocate. */
int ll_pin(struct ll_host *host, struct ll_error *error)
{
	unsigned int cpu = host->cpu;

	cpumask_copy(&host->affinity, &current->cpus_mask);
	if (!cpumask_test_cpu(cpu, &host->affinity))
		return lost_cpu(cpu, error);
	if (cpumask_weight(&host->affinity) > 1 && set_cpus_allowed_ptr(current, cpumask_of(cpu)))
		return lost_cpu(cpu, error);

	host->strayed = false;
	return 0;
}

void ll_unpin(const struct ll_host *host)
{
	/* Somebody else gave the task other CPUs, as a cpuset may, and that must stand. */
	bool moved = cpu_active(host->cpu) &&
		     !cpumask_equal(&current->cpus_mask, cpumask_of(host->cpu));

	if (cpumask_weight(&host->affinity) > 1 && !moved)
		set_cpus_allowed_ptr(current, &host->affinity);
}
