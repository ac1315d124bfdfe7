// SPDX-License-Identifier: GPL-2.0
/* One loop reads one buffer as more or fewer streams, so only the prefetcher's task changes. */
#include "advise/explain.h"
#include "base/progress.h"
#include "core/bounds.h"
#include "measure/host.h"
#include "measure/sampling.h"
#include "study/result.h"

#define MAX_STREAMS 32
/* Each stream is a few pages long at least, and a sample reads this much or more. */
#define MIN_BYTES (512 << 10)
#define SAMPLE_BYTES (8 << 20)
/* With this many times the last-level cache all comes from memory, and more only takes longer. */
#define MAX_CACHES 4
#define PAGE_LINES (LL_PAGE_BYTES / LL_LINE_BYTES)

typedef u64 __attribute__((vector_size(16))) quarter_line;

struct stream_reader {
	struct ll_buffer buffer;
	u64 bytes;
	u32 streams[MAX_STREAMS];
};

/* One flat loop, so that a line costs the same instructions whatever the number of streams. */
static void read_streams(const char *memory, u32 streams, u64 length)
{
	const u64 pitch = length * LL_LINE_BYTES, end = streams * pitch;
	quarter_line sum = {};
	u64 at = 0;

	for (u64 left = streams * length; left; left--) {
		const quarter_line *line = (const quarter_line *)(memory + at);
		u64 wrapped = at + pitch - end + LL_LINE_BYTES;

		sum ^= (line[0] ^ line[1]) ^ (line[2] ^ line[3]);
		at = at + pitch < end ? at + pitch : wrapped;
	}
	asm volatile("" : : "r"(sum[0] ^ sum[1]) : "memory");
}

static int sample(void *context, u32 candidate, double *ns)
{
	const struct stream_reader *reader = context;
	u64 streams = reader->streams[candidate], passes = ll_div_up(SAMPLE_BYTES, reader->bytes);
	/* Each stream starts a line further into a page than the last, as a layout's columns do. */
	u64 length = (reader->bytes / LL_LINE_BYTES / streams - 1) / PAGE_LINES * PAGE_LINES + 1;
	u64 start;

	read_streams(reader->buffer.memory, streams, length);
	start = ll_host_clock_ns();
	for (u64 pass = 0; pass < passes; pass++)
		read_streams(reader->buffer.memory, streams, length);
	*ns = (double)(ll_host_clock_ns() - start) / (double)(passes * streams * length);
	return 0;
}

int explain_streams(struct experiment *experiment, u64 bytes, u32 also, double seconds)
{
	u64 most = MAX_CACHES * experiment_machine(experiment)->last_cache_bytes;
	struct stream_reader reader = { .bytes = ll_min(bytes, most) };
	struct sampling sampling = { "streams", .sample = sample, .context = &reader,
				     .seconds = seconds };
	struct result *result = &experiment->result;
	struct samples *samples;
	int err;

	if (bytes < MIN_BYTES || reader.bytes > ll_host_memory_limit() ||
	    host_map_written(&reader.buffer, reader.bytes, experiment->settings->huge_pages)) {
		result_unavailable(result, "streams", "%s",
				   bytes < MIN_BYTES ? "a pass reads too little to form streams" :
						       "there is not enough memory");
		return 0;
	}
	for (u32 streams = 1; streams <= MAX_STREAMS; streams++)
		if (streams == also || !(streams & (streams - 1)))
			reader.streams[sampling.nr_candidates++] = streams;

	err = sampling_run_all(experiment, sampling, &samples);
	progress_clear();
	for (u32 i = 0; i < sampling.nr_candidates && !err; i++)
		list_add_new(&result->pool, result->explanation.streams, reader.streams[i],
			     samples_time(samples, i), samples_ratio(samples, 0, i, ALPHA));
	ll_host_unmap(&reader.buffer);
	return err;
}
