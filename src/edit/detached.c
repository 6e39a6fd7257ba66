/* The pieces are the connected components of the voxels that solid splats pass through. */
#include "edit/detached.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "geometry/quaternion.h"

/* Haze must not tie a floater to the subject. */
#define SOLID_LOGIT (-1.5F)
#define USUAL_GAP 2.0 /* in sizes of a typical splat */

enum {
    KEY_BITS = 21, /* for each axis */
    MOST_STEPS = 16,
    MOST_REACH = 1 + 6 * MOST_STEPS,
    FIRST_CAPACITY = 1 << 10,
    NEIGHBOURHOOD = 27,
};

typedef struct voxel {
    uint64_t key; /* zero for a free slot */
    size_t parent;
    uint32_t splats; /* centred in it; then, for a root, in its piece */
} voxel;

/* A hash table, since floaters may lie far away. */
typedef struct voxel_grid {
    vec3 middle;
    double side;
    voxel *slots;
    size_t count, capacity; /* a power of two */
    size_t subject;         /* the root of its piece */
    bool *stays;
    bool has_failed;
    mote_error *err;
} voxel_grid;

/* Zero for a point that is too far away, or not finite. */
static uint64_t key_at(const voxel_grid *grid, vec3 point)
{
    const double half = 1 << (KEY_BITS - 1);
    vec3 place = vec3_scale(vec3_sub(point, grid->middle), 1 / grid->side);
    if (!(vec3_length(place) < half - 2))
        return 0;
    return (uint64_t)(place.x + half) << 2 * KEY_BITS | (uint64_t)(place.y + half) << KEY_BITS |
           (uint64_t)(place.z + half);
}

static uint64_t key_beside(uint64_t key, uint64_t neighbour)
{
    return key + ((neighbour / 9 - 1) << 2 * KEY_BITS) + ((neighbour / 3 % 3 - 1) << KEY_BITS) +
           (neighbour % 3 - 1);
}

/* The slot that has the key, or else the one that would take it. */
static size_t find_slot(const voxel_grid *grid, uint64_t key)
{
    size_t mask = grid->capacity - 1, slot = random_bits(0, key) & mask;
    while (grid->slots[slot].key && grid->slots[slot].key != key)
        slot = (slot + 1) & mask;
    return slot;
}

static bool resize(voxel_grid *grid, size_t capacity)
{
    voxel_grid old = *grid;
    voxel *slots = allocate(capacity, sizeof *slots, grid->err);
    TRY(slots);
    grid->slots = slots;
    grid->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            slots[find_slot(grid, old.slots[i].key)] = old.slots[i];
    free(old.slots);
    return true;
}

static void occupy(voxel_grid *grid, uint64_t key, bool is_centre)
{
    if (!grid->has_failed && 2 * grid->count >= grid->capacity)
        grid->has_failed = !resize(grid, 2 * grid->capacity);
    if (!key || grid->has_failed)
        return;
    voxel *own = &grid->slots[find_slot(grid, key)];
    grid->count += !own->key;
    own->key = key;
    own->splats += is_centre;
}

/*
 * A plain surface is made of a few large splats, so each reaches one deviation along its axes.
 * Lists those voxels, after that of its centre, and returns their number.
 */
static size_t list_reach(const voxel_grid *grid, const splat_cloud *part, size_t row,
                         uint64_t keys[MOST_REACH])
{
    vec3 centre = cloud_mean(part, row);
    quaternion rotation = quaternion_load(part->rotations + 4 * row);
    size_t count = 0;
    keys[count++] = key_at(grid, centre);
    for (size_t i = 0; i < 3; i++) {
        double steps = portable_expf(part->scales[3 * row + i]) / grid->side;
        for (int step = 1; step <= MOST_STEPS && step <= steps; step++) {
            vec3 axis = vec3_unit(quaternion_rotate(rotation, vec3_axis(i)));
            keys[count++] = key_at(grid, vec3_add_scaled(centre, axis, step * grid->side));
            keys[count++] = key_at(grid, vec3_add_scaled(centre, axis, -step * grid->side));
        }
    }
    return count;
}

static void occupy_part(void *user, uint32_t first, const splat_cloud *part)
{
    (void)first;
    uint64_t keys[MOST_REACH];
    for (size_t row = 0; row < part->header.count; row++) {
        size_t count = part->opacities[row] >= SOLID_LOGIT ? list_reach(user, part, row, keys) : 0;
        for (size_t i = 0; i < count; i++)
            occupy(user, keys[i], i == 0);
    }
}

static size_t root_of(voxel *slots, size_t slot)
{
    while (slots[slot].parent != slot)
        slot = slots[slot].parent = slots[slots[slot].parent].parent;
    return slot;
}

static void find_subject(voxel_grid *grid)
{
    voxel *slots = grid->slots;
    for (size_t i = 0; i < grid->capacity; i++)
        slots[i].parent = i;
    for (size_t i = 0; i < grid->capacity; i++) {
        for (size_t neighbour = 0; slots[i].key && neighbour < NEIGHBOURHOOD / 2; neighbour++) {
            size_t own = root_of(slots, i);
            size_t other = root_of(slots, find_slot(grid, key_beside(slots[i].key, neighbour)));
            if (slots[other].key && other != own) {
                slots[own].parent = other;
                slots[other].splats += slots[own].splats;
            }
        }
    }
    for (size_t i = 0; i < grid->capacity; i++)
        if (slots[i].parent == i && slots[i].splats > slots[grid->subject].splats)
            grid->subject = i;
    grid->subject = root_of(slots, grid->subject);
}

static bool is_beside_subject(const voxel_grid *grid, uint64_t key)
{
    /* Its own voxel comes first. */
    for (size_t i = NEIGHBOURHOOD / 2; key && i < NEIGHBOURHOOD / 2 + NEIGHBOURHOOD; i++)
        if (root_of(grid->slots, find_slot(grid, key_beside(key, i % NEIGHBOURHOOD))) ==
            grid->subject)
            return true;
    return false;
}

static void mark_part(void *user, uint32_t first, const splat_cloud *part)
{
    const voxel_grid *grid = user;
    uint64_t keys[MOST_REACH];
    for (size_t row = 0; row < part->header.count; row++) {
        /* Without a solid splat there is no subject to be detached from. */
        bool stays = !grid->count;
        for (size_t i = 0, count = list_reach(grid, part, row, keys); !stays && i < count; i++)
            stays = is_beside_subject(grid, keys[i]);
        grid->stays[first + row] = stays;
    }
}

bool mark_attached(const splat_source *splats, double *gap, bool *stays, mote_error *err)
{
    splat_medians typical;
    TRY(measure_medians(splats, &typical, err));
    if (*gap == 0)
        *gap = USUAL_GAP * typical.size;
    voxel_grid grid = {typical.middle, *gap, .err = err};
    grid.stays = stays;
    bool ok = resize(&grid, FIRST_CAPACITY) &&
              splat_source_visit(splats, 0, occupy_part, &grid, err) && !grid.has_failed;
    if (ok)
        find_subject(&grid);
    ok = ok && splat_source_visit(splats, 0, mark_part, &grid, err);
    free(grid.slots);
    return ok;
}
