/* A compressed draft is one gzip member (RFC 1952), since many readers stop after the first. Each
 * call adds deflate blocks that end on a byte and refer to nothing earlier, so all that the next
 * one needs is the checksum and the length so far. */
#include "kinds/export/draft.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#define PACKED_BYTES (64 * 1024)
#define MAX_INPUT_BYTES ((size_t)1 << 30) /* zlib counts in 32 bits */
#define EARLY_WRITE_BYTES ((off_t)256 * 1024)
#define MEMORY_LEVEL 8

struct Draft {
    char *path;
    int descriptor;
    DraftMark mark;
    off_t sent_size; /* on its way to the disk */
    bool gzip;
    z_stream stream;
};

static Draft *draft_new(const char *path, bool gzip, int flags)
{
    Draft *draft = g_new(Draft, 1);
    *draft = (Draft){g_strdup(path), -1, .gzip = gzip};
    if (gzip && deflateInit2(&draft->stream, Z_DEFAULT_COMPRESSION, Z_DEFLATED, -MAX_WBITS,
                             MEMORY_LEVEL, Z_DEFAULT_STRATEGY) != Z_OK)
        g_error("out of memory");
    if (path)
        draft->descriptor =
            open(path, O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | flags, 0600);
    return draft;
}

/* The lock is given back by name, since a child between fork and exec shares the descriptor. */
void draft_close(Draft *draft)
{
    if (draft->gzip)
        deflateEnd(&draft->stream);
    if (draft->descriptor >= 0) {
        flock(draft->descriptor, LOCK_UN);
        close(draft->descriptor);
    }
    g_free(draft->path);
    g_free(draft);
}

static bool put(Draft *draft, const void *data, size_t size, GError **error)
{
    for (size_t done = 0; draft->path && done < size;) {
        ssize_t count = pwrite(draft->descriptor, (const char *)data + done, size - done,
                               draft->mark.size + (off_t)done);
        if (count < 0 && errno != EINTR)
            return error_set_errno(error, "Cannot write %s", draft->path);
        done += MAX(count, 0);
    }
    draft->mark.size += (int64_t)size;
    return true;
}

/* A file system without locks is no reason to refuse. */
static bool take_lock(const Draft *draft)
{
    return flock(draft->descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

Draft *draft_create(const char *path, bool gzip, GError **error)
{
    static const guint8 gzip_header[] = {0x1F, 0x8B, Z_DEFLATED, 0, 0, 0, 0, 0, 0, 3};
    g_autofree char *folder = path ? g_path_get_dirname(path) : NULL;
    g_autoptr(Draft) draft = draft_new(path, gzip, O_CREAT | O_EXCL);
    if (path && (draft->descriptor < 0 || !take_lock(draft))) {
        error_set_errno(error, "Cannot create a file in %s", folder);
        return NULL;
    }
    if (gzip && !put(draft, gzip_header, sizeof gzip_header, error))
        return NULL;
    return g_steal_pointer(&draft);
}

Draft *draft_resume(const char *path, bool gzip, const DraftMark *mark)
{
    g_autoptr(Draft) draft = draft_new(path, gzip, 0);
    draft->mark = *mark;
    draft->sent_size = mark->size;
    struct stat status;
    bool is_usable =
        !path ||
        (draft->descriptor >= 0 && take_lock(draft) && fstat(draft->descriptor, &status) == 0 &&
         S_ISREG(status.st_mode) && status.st_nlink == 1 && status.st_size >= mark->size &&
         (status.st_size == mark->size || ftruncate(draft->descriptor, mark->size) == 0));
    return is_usable ? g_steal_pointer(&draft) : NULL;
}

static bool pack(Draft *draft, const char *text, size_t size, int flush, GError **error)
{
    guint8 packed[PACKED_BYTES];
    z_stream *stream = &draft->stream;
    draft->mark.crc = (int64_t)crc32_z(draft->mark.crc, (const Bytef *)text, size);
    draft->mark.text_size += (int64_t)size;
    stream->next_in = (Bytef *)text;
    do {
        stream->avail_in = MIN(size, MAX_INPUT_BYTES);
        size -= stream->avail_in;
        stream->next_out = packed;
        stream->avail_out = sizeof packed;
        deflate(stream, size ? Z_NO_FLUSH : flush);
        size += stream->avail_in;
        if (!put(draft, packed, sizeof packed - stream->avail_out, error))
            return false;
    } while (size > 0 || stream->avail_out == 0);
    return true;
}

static bool take(Draft *draft, GString *text, int flush, GError **error)
{
    bool done = draft->gzip ? pack(draft, text->str, text->len, flush, error)
                            : put(draft, text->str, text->len, error);
    g_string_truncate(text, 0);
    return done;
}

bool draft_write(Draft *draft, GString *text, GError **error)
{
    if (!take(draft, text, Z_NO_FLUSH, error))
        return false;
#ifdef SYNC_FILE_RANGE_WRITE
    /* The disk works on whole pages meanwhile, which leaves little for the flush to wait for. */
    off_t settled = draft->mark.size - draft->mark.size % EARLY_WRITE_BYTES;
    if (draft->path && settled > draft->sent_size) {
        sync_file_range(draft->descriptor, draft->sent_size, settled - draft->sent_size,
                        SYNC_FILE_RANGE_WRITE);
        draft->sent_size = settled;
    }
#endif
    return true;
}

bool draft_flush(Draft *draft, GString *text, bool is_end, DraftMark *mark, GError **error)
{
    if (!take(draft, text, is_end ? Z_FINISH : Z_SYNC_FLUSH, error))
        return false;
    const guint32 trailer[] = {GUINT32_TO_LE((guint32)draft->mark.crc),
                               GUINT32_TO_LE((guint32)draft->mark.text_size)};
    if (is_end && draft->gzip && !put(draft, trailer, sizeof trailer, error))
        return false;
    if (draft->path && fdatasync(draft->descriptor) != 0)
        return error_set_errno(error, "Cannot write %s", draft->path);
    *mark = draft->mark;
    return true;
}

int draft_descriptor(const Draft *draft)
{
    return draft->descriptor;
}
