/* The C locale, for the calling thread alone, whatever the program has chosen. */
#ifndef MOTE_BASE_LOCALE_H
#define MOTE_BASE_LOCALE_H

/* Returns the locale to go back to. */
void *locale_enter_plain(void);
void locale_leave_plain(void *previous);

#endif
