#include "mote.h"

const char *mote_version(void)
{
    return PACKAGE_VERSION;
}
