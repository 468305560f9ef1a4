#include "formats/crontab_name.h"

#include "base/text.h"
#include "formats/conversion.h"
#include "formats/crontab_line.h"

#include <string.h>

enum {
    STEM_MAX_LENGTH = 40
};

/* Commands that prepare for the real one. */
static const char *const PREAMBLES[] = {"cd",     "test", "[",      "[[",    "if",    "sleep",
                                        "source", ".",    "export", "umask", "set",   "command",
                                        "which",  "for",  "ulimit", "mkdir", "pgrep", NULL};

/* Words that stand before the program in its own command. */
static const char *const WRAPPERS[] = {"sudo",  "env",     "nice", "ionice", "nohup", "chronic",
                                       "flock", "timeout", "exec", "time",   "then",  "do",
                                       "run",   "run-one", "!",    NULL};

/* Without their version numbers. The script says more than they do. */
static const char *const INTERPRETERS[] = {"sh",   "bash", "dash", "zsh",  "python", "php",
                                           "perl", "ruby", "node", "java", NULL};

static Word base_name(Word path)
{
    const char *slash = memrchr(path.start, '/', path.length);
    return slash ? (Word){slash + 1, path.start + path.length - slash - 1} : path;
}

static Word without_version(Word program)
{
    while (program.length && strchr("0123456789.", program.start[program.length - 1]))
        program.length--;
    return program;
}

static Word without_extension(Word program)
{
    const char *dot = memrchr(program.start, '.', program.length);
    return dot && dot > program.start ? (Word){program.start, dot - program.start} : program;
}

static bool is_option_or_setting(Word word)
{
    bool is_amount =
        g_ascii_isdigit(*word.start) && strspn(word.start, "0123456789.smhd") >= word.length;
    return is_amount || *word.start == '-' || memchr(word.start, '=', word.length);
}

/* The program of a command without operators, or a word of length 0. */
static Word find_program(const char *command)
{
    Word interpreter = {command, 0};
    bool lock_file_follows = false;
    for (Word word = word_at(command); word.length; word = word_after(word)) {
        Word name = base_name(word);
        if (word_is_one_of(name, PREAMBLES) || memchr(word.start, '>', word.length) ||
            *word.start == '<')
            break;
        if (word_is_one_of(without_version(name), INTERPRETERS))
            interpreter = name;
        else if (word_is(word, "-u") && !interpreter.length)
            word = word_after(word);
        else if (word_is_one_of(name, WRAPPERS))
            lock_file_follows = word_is(name, "flock");
        else if (is_option_or_setting(word))
            continue;
        else if (lock_file_follows)
            lock_file_follows = false;
        else
            return without_extension(name);
    }
    return interpreter;
}

static char *find_stem(const char *command)
{
    g_autofree char *words = g_strdelimit(g_strdup(command), "\"'(){}`", ' ');
    char *rest = words;
    for (const char *part; (part = strsep(&rest, ";&|"));) {
        Word program = find_program(part);
        if (program.length)
            return g_strndup(program.start, MIN(program.length, STEM_MAX_LENGTH));
    }
    return g_strdup("job");
}

char *crontab_job_name(const char *schedule, const char *user, const char *command,
                       const char *input)
{
    g_autofree char *trimmed = g_strstrip(g_strdup(command));
    g_autofree char *content = g_strjoin("\n", schedule, user, trimmed, input, NULL);
    g_autofree char *program = find_stem(trimmed);
    g_autofree char *stem = conversion_job_name(
        g_strcanon(program, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "._-", ' '));
    return g_strdup_printf("%s-%08x", stem, (uint32_t)text_stable_hash(content, strlen(content)));
}
