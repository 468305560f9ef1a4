#include "lib/doorbell.h"

#include <sys/eventfd.h>
#include <sys/mman.h>
#include <unistd.h>

Doorbell *doorbell_new(GError **error)
{
    Doorbell *bell =
        mmap(NULL, sizeof *bell, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (bell != MAP_FAILED && (bell->fd = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)) >= 0)
        return bell;
    error_set_errno(error, "cannot prepare the scheduling thread");
    if (bell != MAP_FAILED)
        munmap(bell, sizeof *bell);
    return NULL;
}

void doorbell_free(Doorbell *bell)
{
    close(bell->fd);
    munmap(bell, sizeof *bell);
}

void doorbell_poke(Doorbell *bell)
{
    if (!atomic_exchange(&bell->was_poked, true))
        doorbell_ring(bell);
}

void doorbell_ring(Doorbell *bell)
{
    eventfd_write(bell->fd, 1);
}

void doorbell_silence(Doorbell *bell)
{
    eventfd_t count;
    eventfd_read(bell->fd, &count);
}
