/* What tells this machine, and this boot of it, from others. */
#pragma once

/* $DULY_HOST, or the host's name with a hash of its machine id. */
char *machine_identity(void);

/* Changes when the machine, or the container that this process is in, starts again. */
char *machine_boot_identity(void);
