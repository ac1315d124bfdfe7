struct record {
	int thread_r0w4000, fork_r0w1600000, signal_r0w2, library_r0w2, plugin_r0w2, crash_r0w2;
};

__attribute__((visibility("default"))) void library(struct record *r);
