// SPDX-License-Identifier: GPL-2.0
/*
 * A kernel as it is installed: x86's bzImage, EFI's zboot, or arm64's Image, which may be gzipped.
 * The kernel's own tools for each compression unpack it, since libdw knows only some of them.
 */
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "source/debug/reader.h"

#define MAX_UNPACKED_BYTES (1 << 30)
#define SECTOR_BYTES 512
/* Offsets in the headers: see Documentation/arch/x86/boot.rst and libstub/zboot-header.S. */
#define BZIMAGE_SETUP_SECTORS 0x1f1
#define BZIMAGE_MAGIC 0x202
#define BZIMAGE_PAYLOAD 0x248
#define ZBOOT_MAGIC 4
#define ZBOOT_PAYLOAD 8
#define ARM64_MAGIC 0x38
#define GZIP_MAGIC "\x1f\x8b"

struct bytes {
	const char *at;
	size_t len;
};

static const struct packer {
	const char *magic, *tool;
} packers[] = {
	{ GZIP_MAGIC, "gzip" }, { "\x28\xb5\x2f\xfd", "zstd" },
	{ "\3757zXZ", "xz" },	{ "\x02\x21\x4c\x18", "lz4" },
	{ "BZh", "bzip2" },	{ "\x5d", "lzma" },
	{ "\x89LZO", "lzop" },
};

static bool has_magic(struct bytes file, size_t offset, const char *magic)
{
	return file.len >= offset + strlen(magic) &&
	       !memcmp(file.at + offset, magic, strlen(magic));
}

/* The header has the payload's offset from @base at @field, and then its length. */
static struct bytes payload_of(struct bytes file, size_t field, u64 base)
{
	u32 place[2];

	if (file.len < field + sizeof(place))
		return (struct bytes){};
	memcpy(place, file.at + field, sizeof(place));
	if (base + place[0] + place[1] > file.len)
		return (struct bytes){};
	return (struct bytes){ file.at + base + place[0], place[1] };
}

static void limit_output(void *unused)
{
	setrlimit(RLIMIT_FSIZE, &(struct rlimit){ MAX_UNPACKED_BYTES, MAX_UNPACKED_BYTES });
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0, 0 });
}

/* The tool's status says little, since the kernel's build puts the size after the packed data. */
static GMappedFile *unpack(const char *tool, struct bytes packed)
{
	int in = memfd_create("packed", MFD_CLOEXEC), out = memfd_create("image", MFD_CLOEXEC);
	GMappedFile *image = NULL;
	GPid pid;

	if (out >= 0 && pwrite(in, packed.at, packed.len, 0) == packed.len &&
	    g_spawn_async_with_fds(NULL, (char **)names_of(tool, "-dc").at, NULL,
				   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD |
					   G_SPAWN_STDERR_TO_DEV_NULL,
				   limit_output, NULL, &pid, in, out, -1, NULL)) {
		waitpid(pid, NULL, 0);
		image = g_mapped_file_new_from_fd(out, false, NULL);
	}
	close(in);
	close(out);
	return image;
}

static struct bytes bytes_of(GMappedFile *file)
{
	return file ? (struct bytes){ g_mapped_file_get_contents(file),
				      g_mapped_file_get_length(file) } :
		      (struct bytes){};
}

static int load_unpacked(struct experiment *experiment, struct bytes image, const char *path,
			 const char *wanted)
{
	int err = image.len ? btf_load_image(experiment, path, image.at, image.len, wanted) :
			      -ENODATA;

	if (err != -ENODATA)
		return err;
	return bad_input(
		experiment->diagnostics,
		image.len ? "this kernel was built without CONFIG_DEBUG_INFO_BTF, or is damaged" :
			    "this kernel image is damaged",
		"Name its vmlinux, from its build or its debug package.", .place = path);
}

static int load_packed(struct experiment *experiment, struct bytes packed, const char *path,
		       const char *wanted)
{
	g_autoptr(GMappedFile) image = NULL;

	for (const struct packer *each = packers; each < packers + ARRAY_SIZE(packers); each++) {
		if (!has_magic(packed, 0, each->magic))
			continue;
		if (!phrase_take(g_find_program_in_path(each->tool)))
			return fail(experiment->diagnostics,
				    phrase("this kernel is packed with %s, which is not installed",
					   each->tool),
				    "Install it.", path);
		image = unpack(each->tool, packed);
		return load_unpacked(experiment, bytes_of(image), path, wanted);
	}
	return load_unpacked(experiment, packed, path, wanted);
}

int vmlinuz_load(struct experiment *experiment, const char *path, const char *wanted)
{
	g_autoptr(GMappedFile) mapped = g_mapped_file_new(path, false, NULL);
	struct bytes file = bytes_of(mapped);
	bool is_image = has_magic(file, ARM64_MAGIC, "ARMd");

	if (has_magic(file, BZIMAGE_MAGIC, "HdrS"))
		file = payload_of(file, BZIMAGE_PAYLOAD,
				  ((u8)file.at[BZIMAGE_SETUP_SECTORS] + 1ULL) * SECTOR_BYTES);
	else if (has_magic(file, ZBOOT_MAGIC, "zimg"))
		file = payload_of(file, ZBOOT_PAYLOAD, 0);
	else if (!is_image &&
		 !(has_magic(file, 0, GZIP_MAGIC) &&
		   g_regex_match_simple("(vmlinuz|Image)[^/]*$", path, G_REGEX_RAW, 0)))
		return -ENODATA;
	experiment->singly = true;
	return is_image ? load_unpacked(experiment, file, path, wanted) :
			  load_packed(experiment, file, path, wanted);
}
