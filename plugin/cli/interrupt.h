/* Ctrl-C, SIGTERM and SIGHUP. Until the results are written there is at most a draft to undo, so
 * these end the program at once, whatever it is doing. */
#ifndef HBIP_CLI_INTERRUPT_H
#define HBIP_CLI_INTERRUPT_H

#include <stdbool.h>

/* `mid_line`: a progress bar may be on the screen. */
void interrupt_install(const char *program_name, bool mid_line);

/* Hold interrupts while a temporary file exists. Resuming acts on one that came meanwhile. */
void interrupt_hold(void);
void interrupt_resume(void);

/* The file that an interrupt removes, or "". Call it while they are held. */
void interrupt_set_draft(const char *path);

#endif
