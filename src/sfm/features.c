#include "sfm/features.h"

#include "base/alloc.h"

bool feature_set_create(feature_set *set, uint32_t count, mote_error *err)
{
    *set = (feature_set){allocate(count, sizeof(feature), err),
                         allocate(count, sizeof(descriptor), err), count};
    return set->features && set->descriptors;
}

void feature_set_free(feature_set *set)
{
    free(set->features);
    free(set->descriptors);
    *set = (feature_set){0};
}

bool pair_list_add(pair_list *list, uint32_t a, uint32_t b, mote_error *err)
{
    photo_pair *pairs =
        grow_array(list->pairs, &list->capacity, list->count + 1, sizeof *pairs, err);
    TRY(pairs);
    list->pairs = pairs;
    pairs[list->count++] = (photo_pair){.photos = {MIN(a, b), MAX(a, b)}};
    return true;
}

void pair_list_free(pair_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->pairs[i].matches);
    free(list->pairs);
    *list = (pair_list){0};
}
