#include "base/locale.h"

#include <locale.h>
#include <pthread.h>

static locale_t plain;

static void create_plain(void)
{
    plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
}

void *locale_enter_plain(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_plain);
    return uselocale(plain);
}

void locale_leave_plain(void *previous)
{
    uselocale(previous);
}
