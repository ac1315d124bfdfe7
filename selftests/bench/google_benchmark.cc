// SPDX-License-Identifier: GPL-2.0
// particle8's sum_one in the five layouts that `run` measures for it, as Google Benchmark has it.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <vector>

// Blocks of @lanes records with @fields fields each, of which the first is summed.
template <size_t fields, size_t lanes> static void sum_one(benchmark::State &state)
{
	size_t blocks = strtoul(getenv("COUNT"), nullptr, 10) / lanes;
	std::vector<unsigned int> values(blocks * fields * lanes, 1);

	for (auto _ : state) {
		unsigned int sum = 0;

		for (size_t block = 0; block < blocks; block++)
			for (size_t lane = 0; lane < lanes; lane++)
				sum += values[block * fields * lanes + lane];
		benchmark::DoNotOptimize(sum);
	}
}

BENCHMARK(sum_one<8, 1>)->Name("aos");
BENCHMARK(sum_one<6, 1>)->Name("split");
BENCHMARK(sum_one<1, 1>)->Name("soa");
BENCHMARK(sum_one<8, 8>)->Name("aosoa8");
BENCHMARK(sum_one<8, 16>)->Name("aosoa16");

BENCHMARK_MAIN();
