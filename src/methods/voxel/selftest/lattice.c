#include "methods/voxel/selftest/reference.h"

#define ROUNDING 5e-5
/* Of the total variation in Fridovich-Keil et al. (2022). */
#define USUAL_RESOLUTION 256
#define LEAST_SQUARED_VARIATION 1e-9

enum {
    SURROUNDINGS = 27
};

plain_lattice lend_lattice(workspace *space, lattice_shape shape, size_t width)
{
    plain_lattice lattice = {{shape.x, shape.y, shape.z}, shape.cascades, .width = width};
    lattice.is_stored = lend_memory(space, point_count(&lattice), sizeof(bool));
    lattice.values = lend_memory(space, point_count(&lattice), width * sizeof(double));
    return lattice;
}

vec3 place_of_point(const plain_lattice *lattice, size_t point)
{
    int line = (int)point / lattice->sides[2], x = line / lattice->sides[1] % lattice->sides[0];
    return (vec3){x, line % lattice->sides[1], (int)point % lattice->sides[2]};
}

vec3 place_in_other(const plain_lattice *own, vec3 place, const plain_lattice *other)
{
    return (vec3){(place.x + 0.5) * other->sides[0] / own->sides[0] - 0.5,
                  (place.y + 0.5) * other->sides[1] / own->sides[1] - 0.5,
                  (place.z + 0.5) * other->sides[2] / own->sides[2] - 0.5};
}

plain_cell reference_cell(const plain_lattice *lattice, int cascade, vec3 place)
{
    const double wanted[] = {place.x, place.y, place.z};
    plain_cell cell = {0};
    int low[3];
    double beyond[3];
    for (size_t axis = 0; axis < 3; axis++) {
        int last = lattice->sides[axis] - !(axis == 0 && lattice->is_ring);
        double within = MIN(MAX(wanted[axis], 0), last);
        low[axis] = MIN((int)within, last - 1);
        beyond[axis] = within - low[axis];
        cell.is_on_face |= within == wanted[axis] && fabs(beyond[axis] - 0.5) > 0.5 - ROUNDING;
    }
    for (int corner = 0; corner < LATTICE_CORNERS; corner++) {
        cell.points[corner] =
            point_at(lattice, cascade, (low[0] + (corner & 1)) % lattice->sides[0],
                     low[1] + (corner >> 1 & 1), low[2] + (corner >> 2));
        cell.weights[corner] = 1;
        for (int axis = 0; axis < 3; axis++)
            cell.weights[corner] *= corner >> axis & 1 ? beyond[axis] : 1 - beyond[axis];
    }
    return cell;
}

double reference_value(const plain_lattice *lattice, const plain_cell *cell, size_t column)
{
    double sum = 0;
    for (size_t corner = 0; corner < LATTICE_CORNERS; corner++)
        sum += cell->weights[corner] * values_at(lattice, cell->points[corner])[column];
    return sum;
}

/* Whether there is a point at that offset. */
static bool find_neighbour(const plain_lattice *lattice, size_t point, int x, int y, int z,
                           size_t *found)
{
    const int *sides = lattice->sides;
    vec3 own = place_of_point(lattice, point);
    x += (int)own.x, y += (int)own.y, z += (int)own.z;
    if (lattice->is_ring)
        x = (x + sides[0]) % sides[0];
    *found = point_at(lattice, cascade_of_point(lattice, point), x, y, z);
    return x >= 0 && x < sides[0] && y >= 0 && y < sides[1] && z >= 0 && z < sides[2];
}

static bool find_surrounding(const plain_lattice *lattice, size_t point, int which, size_t *found)
{
    return find_neighbour(lattice, point, which % 3 - 1, which / 3 % 3 - 1, which / 9 - 1, found);
}

/* Where nothing is stored the density is zero, but there is no colour to differ from. */
static double variation_at(const plain_lattice *lattice, size_t point, size_t column)
{
    double squares = LEAST_SQUARED_VARIATION;
    for (int axis = 0; axis < 3; axis++) {
        size_t next;
        if (!find_neighbour(lattice, point, axis == 0, axis == 1, axis == 2, &next))
            continue;
        double difference = (values_at(lattice, next)[column] - values_at(lattice, point)[column]) *
                            lattice->sides[axis] / USUAL_RESOLUTION;
        if (column == lattice->width - 1 || (lattice->is_stored[point] && lattice->is_stored[next]))
            squares += difference * difference;
    }
    return sqrt(squares);
}

double reference_variation_near(const plain_lattice *lattice, size_t point, size_t column)
{
    double sum = 0;
    size_t other;
    for (int which = 0; which < SURROUNDINGS; which++)
        if (find_surrounding(lattice, point, which, &other))
            sum += variation_at(lattice, other, column);
    return sum;
}

void reference_dilate(workspace *space, plain_lattice *lattice)
{
    bool *grown = lend_memory(space, point_count(lattice), sizeof *grown);
    size_t other;
    for (size_t point = 0; point < point_count(lattice); point++)
        for (int which = 0; which < SURROUNDINGS && lattice->is_stored[point]; which++)
            if (find_surrounding(lattice, point, which, &other))
                grown[other] = true;
    lattice->is_stored = grown;
}
