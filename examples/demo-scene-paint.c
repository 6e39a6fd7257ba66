/* Procedural textures. Their edges are slightly soft, so that few rays give a clean picture. */
#include "demo-scene.h"

static const triple cream = {0.86, 0.80, 0.67};
static const triple navy = {0.02, 0.07, 0.19};
static const triple coral = {0.80, 0.11, 0.06};
static const triple gold = {0.92, 0.52, 0.04};
static const triple teal = {0.02, 0.36, 0.40};

/* From 0 at each whole number to 0.5 halfway between. */
static double fold(double value)
{
    return fabs(value - floor(value + 0.5));
}

static double below(double value, double limit, double softness)
{
    return ramp(limit + softness, limit - softness, value);
}

triple paint_beach_ball(triple place, triple tint)
{
    const triple panels[] = {coral, gold, teal, coral, gold, teal};
    triple p = {place.x, 0.8 * place.y - 0.6 * place.z, 0.6 * place.y + 0.8 * place.z};
    double turn = (atan2(p.y, p.x) / M_PI + 1) * 3;
    double from_axis = sqrt(p.x * p.x + p.y * p.y);
    triple colour =
        mix(panels[(int)turn % 6], tint, below((fold(turn) - 0.2) * from_axis, 0, 0.01));
    colour = mix(colour, tint, below(from_axis, 0.24, 0.01));
    return mix(colour, navy, below(from_axis, 0.15, 0.01));
}

triple paint_marble(triple place, triple tint)
{
    triple p = place;
    for (int i = 1; i <= 3; i++) {
        double rate = 1.9 * i;
        p = add(p, scale((triple){sin(rate * p.y + i), sin(rate * p.z), sin(rate * p.x)}, 0.3 / i));
    }
    double vein = fold(1.3 * (p.x + 0.6 * p.z));
    triple stone = mix(tint, (triple){0.10, 0.48, 0.62}, ramp(0.45, 0.05, vein));
    return mix(stone, cream, ramp(0.11, 0.02, vein));
}

/* A dot on each corner and face of an icosahedron. Mirroring leaves few to test. */
triple paint_dots(triple place, triple tint)
{
    static const triple centres[] = {
        {0, 0.5257, 0.8507}, {0.5257, 0.8507, 0}, {0.8507, 0, 0.5257},      {0, 0.9342, 0.3568},
        {0.9342, 0.3568, 0}, {0.3568, 0, 0.9342}, {0.5774, 0.5774, 0.5774},
    };
    triple p = {fabs(place.x), fabs(place.y), fabs(place.z)};
    double cover = 0;
    for (unsigned i = 0; i < sizeof centres / sizeof *centres; i++)
        cover += ramp(0.978, 0.986, dot(p, centres[i]));
    return mix(tint, cream, cover);
}

triple paint_band(triple place, triple tint)
{
    double wave = 0.13 * sin(9 * atan2(place.y, place.x));
    return mix(tint, cream, below(fabs(place.z - 0.25 - wave), 0.075, 0.025));
}

/* Wood, with a painted frame and ring on each face. */
triple paint_block(triple place, triple tint)
{
    double a = fabs(place.x), b = fabs(place.y), c = fabs(place.z);
    double outer = greater(lesser(a, b), lesser(greater(a, b), c));
    double inner = lesser(a, lesser(b, c));
    double grain = fold(3 * place.z + 2 * place.y + 0.35 * sin(2.5 * place.x + place.y));
    triple wood = mix((triple){0.62, 0.36, 0.15}, (triple){0.80, 0.56, 0.29}, ramp(0, 0.4, grain));
    double frame = below(fabs(outer - 0.78), 0.07, 0.02);
    double ring = below(fabs(sqrt(outer * outer + inner * inner) - 0.36), 0.13, 0.02);
    return mix(wood, tint, frame + ring);
}

/* Tiles with an eight-pointed star each, and a diamond where four meet. */
triple paint_floor(triple place)
{
    const triple ground = {0.66, 0.61, 0.52};
    const triple slate = {0.13, 0.25, 0.33};
    const triple clay = {0.58, 0.24, 0.13};
    const double tile = 0.8;
    double u = fold(place.x / tile), v = fold(place.y / tile);
    double distance = sqrt(place.x * place.x + place.y * place.y);
    /* Far tiles are seen at a glancing angle, where sharp lines would alias. */
    double soft = 0.008 + 0.03 * ramp(2.5, 8, distance);
    double square = greater(u, v);
    double diamond = (u + v) * M_SQRT1_2;
    double star = lesser(square, diamond);

    triple colour = mix(ground, slate, below(star, 0.25, soft));
    colour = mix(colour, ground, below(star, 0.17, soft));
    colour = mix(colour, clay, below(sqrt(u * u + v * v), 0.09, soft));
    colour = mix(colour, clay, below(1 - u - v, 0.17, soft));
    colour = mix(colour, scale(ground, 0.6), below(0.5 - square, 0.008, soft));
    return mix(colour, (triple){0.50, 0.47, 0.42}, ramp(3, 9, distance));
}
