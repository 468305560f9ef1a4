/* The duties of a container's first process. */
#pragma once

/* In any other process this does nothing. Process 1 forks, and only the child returns; the parent
 * passes signals on, reaps every orphan and exits as the child does. */
void init_take_over_if_first_process(void);
