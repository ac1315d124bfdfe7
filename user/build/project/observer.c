// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "build/project/observer.h"
#include "build/runtime/shim.h"

#define SOCKET_NAME "socket"

/* A command that has not ended yet. */
struct started {
	const struct driver_command *command;
	LIST_OF(struct compiled_file) files;
	/* Its object can be kept; and while only -E has run, the arguments that would make it. */
	bool keeps;
	struct names held_back;
	/* After a failure: the file whose stand-in is being checked alone, and the next to check. */
	struct compiled_file *checked;
	size_t next_checked;
	bool found_fault;
};

const struct translation *observer_original(const struct workspace *workspace,
					    const struct translation *translation)
{
	const struct translation *best = NULL;
	int best_score = 0;

	/* Flags may hold the date, and an output may have a random name, so one of them will do. */
	for_each(each, workspace->translations) {
		int score;

		if (strcmp(each->path, translation->path) ||
		    strcmp(each->directory, translation->directory))
			continue;
		score = 2 * !strcmp(each->flags, translation->flags) +
			!strcmp(each->output, translation->output);
		if (score > best_score) {
			best = each;
			best_score = score;
		}
	}
	return best;
}

static void add_command(GString *reply, struct names words)
{
	g_string_append_printf(reply, "%zu%c", words.nr, 0);
	for_each(word, words)
		g_string_append_len(reply, word, (ssize_t)strlen(word) + 1);
}

/* It is done now, and not after the build, since the build may remove the file or its headers. */
static void preprocess(struct observer *observer, struct compiled_file *file,
		       const struct operand *source, GString *reply)
{
	struct names words = { .any = list_copy(file->command->flags.any) };
	struct stat status = {};

	stat(workspace_file(observer->workspace, file->translation.path), &status);
	file->mtime = status.st_mtim;
	file->preprocessed = phrase("%s/" PREPROCESSED_NAME "/%u.i", observer->workspace->home,
				    observer->nr_files++);
	/* With -g3, gcc would print the macros as well. */
	names_append(&words, names_of("-w", "-g0", "-E", "-x", "c", source->name, "-o",
				      file->preprocessed));
	add_command(reply, words);
}

/* A compiler lists no dependencies of preprocessed text, but the build may insist on the file. */
static void write_dependencies(const struct driver_command *command, const struct operand *source)
{
	const char *path = command_dependencies(command, source);
	const char *target = command->output ?: basename(command_output(command, source));

	unlink(path);
	g_file_set_contents_full(path,
				 phrase("%s: %s\n", names_join(names_split(target, " "), "\\ "),
					names_join(names_split(source->name, " "), "\\ ")),
				 -1, G_FILE_SET_CONTENTS_NONE, 0644, NULL);
}

/* The words to stand for @source. The link has its name, since that of the object may follow it. */
static struct names substitute(struct observer *observer, struct compiled_file *file,
			       const struct operand *source)
{
	struct workspace *workspace = observer->workspace;
	const struct translation *original = observer_original(workspace, &file->translation);
	const char *text = original ? observer->substitution->files[original->compilation] : NULL;
	bool *fell_back = observer->substitution->fell_back;
	const char *folder, *link;

	if (!text || (fell_back && fell_back[original->compilation]))
		return (struct names){};
	folder = phrase("%s/substitutes/%u", workspace->project.scratch, original->compilation);
	link = phrase("%s/%s", folder, command_renamed(source->name, ".i"));
	g_mkdir_with_parents(folder, 0700);
	if (g_strcmp0(phrase_take(g_file_read_link(link, NULL)), text)) {
		unlink(link);
		if (symlink(text, link))
			link = text;
	}
	if (fell_back)
		file->fell_back = &fell_back[original->compilation];
	file->stand_in = link;
	if (file->command->lists_dependencies)
		write_dependencies(file->command, source);
	return names_of("-w", "-x", "cpp-output", link, "-x", source->language);
}

static struct compiled_file *add_file(struct observer *observer, struct started *started,
				      const struct operand *source)
{
	const struct driver_command *command = started->command;
	const char *path = project_path(&observer->workspace->project, command->directory,
					source->name);

	if (source->kind != OPERAND_C || !path || !strcmp(source->name, "-"))
		return NULL;
	return list_add_new(pool_scratch(), started->files,
			    { path, command->directory, command_output(command, source),
			      names_join(command->flags, "\n") },
			    command);
}

static struct names complete(const struct observer *observer, const struct driver_command *command,
			     struct names words)
{
	const struct substitution *substitution = observer->substitution;

	if (observer->first)
		words = command_with_debug_information(words);
	/* Nothing reads it there, and in a large function it takes as long as the code. */
	if (substitution)
		names_add(&words, "-g0");
	names_append(&words, observer->flags);
	if (substitution && command->links && substitution->link.nr) {
		names_append(&words, names_of("-x", "none"));
		names_append(&words, substitution->link);
	}
	return words;
}

/* Adds any further commands to @reply, and returns the arguments for the compiler itself. */
static struct names plan(struct observer *observer, struct started *started, GString *reply)
{
	const struct substitution *substitution = observer->substitution;
	const struct driver_command *command = started->command;
	struct names words = {};
	u32 next = 0;

	for_each(operand, command->operands) {
		struct compiled_file *file = add_file(observer, started, operand);
		struct names stand_in = {};

		if (file && observer->first)
			preprocess(observer, file, operand, reply);
		if (file && substitution && substitution->files)
			stand_in = substitute(observer, file, operand);
		while (next < operand->index)
			names_add(&words, command->words.at[next++]);
		names_append(&words, stand_in);
		next += !!stand_in.nr;
	}
	names_append(&words, names_from(command->words.at + next));
	return complete(observer, command, words);
}

static void on_start(struct observer *observer, const char *pid, const char *directory,
		     const char *program, struct names arguments, GString *reply)
{
	const struct project *project = &observer->workspace->project;
	struct driver_command *command;
	struct started *started;

	if (strstr(basename(program), "strip")) {
		if (!(observer->first || observer->substitution) ||
		    list_find(word, arguments,
			      g_str_has_prefix(word, "-o") || !strcmp(word, "--version") ||
				      !strcmp(word, "-V") ||
				      (*word != '-' && !project_path(project, directory, word))))
			add_command(reply, arguments);
		return;
	}
	command = command_parse(directory, phrase_take(g_canonicalize_filename(program, directory)),
				arguments);
	if (!command->makes_code || command_is_probe(command)) {
		add_command(reply, arguments);
		return;
	}
	started = pool_object(pool_scratch(), struct started, command);
	g_hash_table_insert(observer->started, (void *)pid, started);
	arguments = plan(observer, started, reply);
	started->keeps = observer->first && started->files.nr && objects_can_keep(command);
	if (started->keeps && observer->may_reuse)
		started->held_back = arguments;
	else
		add_command(reply, arguments);
}

/* Whether there was a file to give up, so that the command is worth another try. */
static bool fall_back(struct started *started)
{
	bool any = false;

	for_each(file, list_select(each, started->files, each->fell_back)) {
		any = *file->fell_back = true;
		file->fell_back = NULL;
	}
	return any;
}

/*
 * A command of several files has failed, so each stand-in is checked alone. Returns whether there is
 * more to run: the next check, or the command without those that failed theirs.
 */
static bool find_faults(struct observer *observer, struct started *started, bool failed,
			GString *reply)
{
	struct names words = { .any = list_copy(started->command->flags.any) };

	if (started->checked && failed)
		started->found_fault = *started->checked->fell_back = true;
	while (started->next_checked < started->files.nr) {
		started->checked = started->files.at[started->next_checked++];
		if (!started->checked->fell_back)
			continue;
		names_append(&words, names_of("-w", "-fsyntax-only", "-x", "cpp-output",
					      started->checked->stand_in));
		add_command(reply, words);
		return true;
	}
	started->checked = NULL;
	if (!started->found_fault)
		return false;
	started->found_fault = false;
	started->files = (typeof(started->files)){};
	add_command(reply, plan(observer, started, reply));
	return true;
}

static void on_end(struct observer *observer, const char *pid, bool failed, GString *reply)
{
	struct started *started = g_hash_table_lookup(observer->started, pid);

	if (started && started->held_back.nr) {
		if (failed || !objects_restore(observer->workspace, started->files.at[0])) {
			add_command(reply, started->held_back);
			started->held_back = (struct names){};
			return;
		}
		observer->reused = true;
	}
	if (started &&
	    (started->checked || (failed && observer->substitution && started->files.nr > 1))) {
		if (find_faults(observer, started, failed, reply))
			return;
		failed = true;
	}
	if (started && failed && fall_back(started)) {
		add_command(reply, complete(observer, started->command, started->command->words));
		return;
	}
	g_hash_table_remove(observer->started, pid);
	observer->source_failed |= started && failed && started->files.nr;
	if (!started || failed)
		return;
	if (started->keeps && observer->workspace->cached)
		objects_keep(observer->workspace, started->files.at[0]);
	list_add(pool_scratch(), observer->commands, started->command);
	for_each(file, started->files)
		list_add(pool_scratch(), observer->files, file);
}

static struct names read_words(int connection)
{
	GString *text = g_string_new(NULL);
	struct names words = {};
	char bytes[4096];
	ssize_t len;

	while ((len = read(connection, bytes, sizeof(bytes))) > 0)
		g_string_append_len(text, bytes, len);
	for (const char *word = text->str; word < text->str + text->len; word += strlen(word) + 1)
		names_add(&words, word);
	pool_keep(pool_scratch(), g_string_free(text, false));
	return words;
}

static int serve(void *context, struct pollfd *awaited)
{
	struct observer *observer = context;
	int connection = accept4(observer->socket, NULL, NULL, SOCK_CLOEXEC);
	g_autoptr(GString) reply = g_string_new(NULL);
	struct names words;

	if (connection < 0)
		return 0;
	words = read_words(connection);
	if (words.nr >= 4 && !strcmp(words.at[0], SHIM_STARTS))
		on_start(observer, words.at[1], words.at[2], words.at[3], names_from(words.at + 4),
			 reply);
	else if (words.nr == 3 && !strcmp(words.at[0], SHIM_ENDED))
		on_end(observer, words.at[1], *words.at[2] != '0', reply);
	send(connection, reply->str, reply->len, MSG_NOSIGNAL);
	close(connection);
	return 0;
}

int observer_attach(struct observer *observer, struct process *process)
{
	struct sockaddr_un address = { AF_UNIX };

	observer->started = pool_table(pool_scratch(), g_str_hash, g_str_equal);
	observer->socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
	snprintf(address.sun_path, sizeof(address.sun_path), "%s",
		 workspace_short_name(observer->workspace, SOCKET_NAME));
	unlink(address.sun_path);
	if (bind(observer->socket, (struct sockaddr *)&address, sizeof(address)) ||
	    listen(observer->socket, SOMAXCONN))
		return fail(observer->workspace->diagnostics,
			    phrase("cannot make a socket in %s: %s", observer->workspace->home,
				   strerror(errno)),
			    "Set XDG_CACHE_HOME to a folder on a local disk.");
	process->environment = workspace_environment(
		workspace_preload(observer->workspace, process->environment, SHIM_NAME),
		names_of(phrase(SHIM_VARIABLE "=%s", address.sun_path)));
	process->serve = serve;
	process->context = observer;
	process->awaited = (struct pollfd){ observer->socket, POLLIN };
	return 0;
}

void observer_detach(struct observer *observer)
{
	unlink(workspace_short_name(observer->workspace, SOCKET_NAME));
	close(observer->socket);
}
