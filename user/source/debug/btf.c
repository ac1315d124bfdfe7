// SPDX-License-Identifier: GPL-2.0
/* The target btf:TYPE: a type of the running kernel, or of a module that it has loaded. */
#include <bpf/btf.h>
#include <bpf/libbpf.h>

#include "source/debug/reader.h"

#define PREFIX "btf:"
#define KERNEL_BTF_DIR "/sys/kernel/btf"
#define KERNEL_BTF KERNEL_BTF_DIR "/vmlinux"

/* A handle is a struct btf_type. */
static const void *handle_of(const struct btf *btf, u32 id)
{
	return id ? btf__type_by_id(btf, id) : NULL;
}

static const char *name_at(const struct btf *btf, u32 offset)
{
	const char *name = btf__name_by_offset(btf, offset);

	return name && *name ? name : NULL;
}

static enum type_kind integer_kind(const struct btf *btf, const struct btf_type *type)
{
	static const char *const reals[] = { "float", "double", "long double", NULL };

	/* Unless asked otherwise, pahole writes these as integers, for older kernels' sake. */
	if (g_strv_contains(reals, name_at(btf, type->name_off) ?: ""))
		return TYPE_FLOAT;
	if (btf_int_encoding(type) & BTF_INT_BOOL)
		return TYPE_BOOL;
	return btf_int_encoding(type) & BTF_INT_SIGNED ? TYPE_SIGNED : TYPE_UNSIGNED;
}

static const struct {
	const char *keyword;
	enum type_kind kind;
} kinds[] = {
	[BTF_KIND_PTR] = { NULL, TYPE_POINTER },
	[BTF_KIND_ARRAY] = { NULL, TYPE_ARRAY },
	[BTF_KIND_STRUCT] = { "struct", TYPE_STRUCT },
	[BTF_KIND_UNION] = { "union", TYPE_UNION },
	[BTF_KIND_ENUM] = { "enum", TYPE_UNSIGNED },
	[BTF_KIND_ENUM64] = { "enum", TYPE_UNSIGNED },
	[BTF_KIND_FWD] = { "struct", TYPE_INCOMPLETE },
	[BTF_KIND_TYPEDEF] = { NULL, TYPE_ALIAS },
	[BTF_KIND_VOLATILE] = { NULL, TYPE_ALIAS },
	[BTF_KIND_CONST] = { NULL, TYPE_ALIAS },
	[BTF_KIND_RESTRICT] = { NULL, TYPE_ALIAS },
	[BTF_KIND_TYPE_TAG] = { NULL, TYPE_ALIAS },
	[BTF_KIND_FUNC_PROTO] = { NULL, TYPE_FUNCTION },
	[BTF_KIND_FLOAT] = { NULL, TYPE_FLOAT },
};

static void describe(const struct type_reader *reader, const void *handle, struct type_entry *entry)
{
	const struct btf_type *type = handle;
	const struct btf *btf = reader->priv;
	u32 kind = btf_kind(type);

	if (kind >= ARRAY_SIZE(kinds))
		return;
	entry->kind = btf_is_int(type) ? integer_kind(btf, type) : kinds[kind].kind;
	entry->keyword = btf_is_fwd(type) && btf_kflag(type) ? "union" : kinds[kind].keyword;
	entry->name = btf_is_type_tag(type) ? NULL : name_at(btf, type->name_off);
	if (btf_is_ptr(type) || btf_is_func_proto(type) || entry->kind == TYPE_ALIAS)
		entry->target = handle_of(btf, type->type);
	else
		entry->size = type->size;
	if (btf_is_any_enum(type) && btf_kflag(type))
		entry->kind = TYPE_SIGNED;
	if (btf_is_ptr(type))
		entry->size = btf__pointer_size(btf) ?: sizeof(void *);
	if (btf_is_array(type)) {
		entry->target = handle_of(btf, btf_array(type)->type);
		entry->dimensions[entry->nr_dimensions++] = btf_array(type)->nelems;
	}
}

static const char *list_members(const struct type_reader *reader, const void *handle,
				struct member_entries *members)
{
	const struct btf_type *type = handle;
	const struct btf *btf = reader->priv;

	if (btf__endianness(btf) != BTF_LITTLE_ENDIAN)
		return "is for a big-endian machine, which layoutlab does not support";
	for (u32 i = 0; i < btf_vlen(type); i++) {
		const struct btf_member *member = &btf_members(type)[i];
		const struct btf_type *inner = handle_of(btf, member->type);
		struct member_entry *entry = list_add_new(members->pool, *members,
							  name_at(btf, member->name_off), inner,
							  btf_member_bit_offset(type, i),
							  btf_member_bitfield_size(type, i));

		/* The older encoding gives each width of bit-field an integer type of its own. */
		if (!btf_kflag(type) && inner && btf_is_int(inner) &&
		    btf_int_bits(inner) < 8 * inner->size) {
			entry->bit_offset += btf_int_offset(inner);
			entry->bit_width = btf_int_bits(inner);
		}
	}
	return NULL;
}

static void scan(const struct type_reader *reader, struct lookup *lookup, bool thorough)
{
	const struct btf *btf = reader->priv, *base = btf__base_btf(btf);

	for (u32 id = base ? btf__type_cnt(base) : 1, nr = btf__type_cnt(btf); id < nr; id++) {
		const struct btf_type *type = btf__type_by_id(btf, id);

		if (btf_is_composite(type) || btf_is_typedef(type) || btf_is_fwd(type))
			lookup_offer(lookup, "", name_at(btf, type->name_off), type, false);
	}
}

static struct type_reader reader_of(struct pool *pool, const char *path, struct btf *btf)
{
	return (struct type_reader){
		.path = path,
		.lacks_alignment = true,
		.priv = pool_adopt(pool, btf, (GDestroyNotify)btf__free),
		.describe = describe,
		.list_members = list_members,
		.scan = scan,
	};
}

/* Its `priv` is NULL if @path has no BTF, and is freed with @pool. */
static struct type_reader open_reader(struct pool *pool, const char *path, struct btf *base)
{
	/* libbpf's own messages would come ahead of ours, and say less. */
	libbpf_set_print(NULL);
	return reader_of(pool, path, btf__parse_split(path, base));
}

/* arm64's Image has no sections, so the BTF is found by its header. BPF programs in it have their own. */
static struct btf *find_in_image(const char *bytes, size_t len)
{
	const struct btf_header start = { BTF_MAGIC, BTF_VERSION };
	const char *end = bytes + len;

	for (const char *at = bytes; (at = memmem(at, end - at, &start, sizeof(u32))); at++) {
		struct btf_header header;
		struct btf *btf;
		u64 size;

		if (end - at < sizeof(header))
			break;
		memcpy(&header, at, sizeof(header));
		size = (u64)header.hdr_len + header.str_off + header.str_len;
		btf = size <= end - at ? btf__new(at, size) : NULL;
		if (btf && btf__find_by_name_kind(btf, "task_struct", BTF_KIND_STRUCT) > 0)
			return btf;
		btf__free(btf);
	}
	return NULL;
}

int btf_load_image(struct experiment *experiment, const char *path, const char *bytes, size_t len,
		   const char *wanted)
{
	struct pool pool __pool = {};
	struct type_reader reader = reader_of(&pool, path, find_in_image(bytes, len));

	return reader.priv ? lookup_load(experiment, &reader, wanted) : -ENODATA;
}

int btf_load_file(struct experiment *experiment, const char *path, const char *wanted)
{
	struct pool pool __pool = {};
	struct type_reader reader = open_reader(&pool, path, NULL);

	return reader.priv ? lookup_load(experiment, &reader, wanted) : -ENODATA;
}

/* If no loaded module defines it either, the kernel's reader says what there is instead. */
static int load_from_modules(struct experiment *experiment, const struct type_reader *kernel,
			     const char *wanted)
{
	g_autoptr(GDir) dir = g_dir_open(KERNEL_BTF_DIR, 0, NULL);

	for (const char *name; dir && (name = g_dir_read_name(dir));) {
		struct pool pool __pool = {};
		struct type_reader reader;

		if (!strcmp(name, "vmlinux"))
			continue;
		reader = open_reader(&pool, phrase(KERNEL_BTF_DIR "/%s", name), kernel->priv);
		if (reader.priv && lookup_finds(&reader, wanted)) {
			experiment_note(experiment, "This is the definition in the module %s.",
					name);
			return lookup_load(experiment, &reader, wanted);
		}
	}
	return lookup_load(experiment, kernel, wanted);
}

static int load(struct experiment *experiment, const char *target)
{
	const char *wanted = target + strlen(PREFIX);
	struct pool pool __pool = {};
	struct type_reader kernel;

	if (!*wanted)
		return bad_input(experiment->diagnostics, phrase("'%s' names no type", target),
				 "Name a struct, as in btf:task_struct.");
	experiment->singly = true;
	kernel = open_reader(&pool, KERNEL_BTF, NULL);
	if (!kernel.priv)
		return fail(experiment->diagnostics,
			    phrase("cannot read the kernel's types from " KERNEL_BTF ": %s",
				   g_strerror(errno)),
			    phrase("Boot with CONFIG_DEBUG_INFO_BTF, or name a file: vmlinux:%s",
				   wanted));
	return lookup_finds(&kernel, wanted) ? lookup_load(experiment, &kernel, wanted) :
					       load_from_modules(experiment, &kernel, wanted);
}

static bool claims(const char *target)
{
	return g_str_has_prefix(target, PREFIX);
}

const struct source btf_source = { .claims = claims, .load = load };
