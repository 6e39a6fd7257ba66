#include "device/launch_limit.h"

#include "device/internal.h"

uint64_t launch_group_limit(const device *dev)
{
    return dev->max_launch_groups;
}
