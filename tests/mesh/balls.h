/* A model whose surface is known exactly: coloured balls, seen from all around. */
#ifndef MOTE_TESTS_MESH_BALLS_H
#define MOTE_TESTS_MESH_BALLS_H

#include "mesh/source.h"

typedef struct ball {
    vec3 centre;
    double radius; /* zero for none */
} ball;

typedef struct ball_scene {
    ball balls[2]; /* the cameras stand around the first */
    uint32_t cameras;
    double discord;   /* the most by which a camera misjudges all its depths */
    uint32_t missing; /* of the lowest cameras */
    camera placed[32];
} ball_scene;

surface_source ball_views(ball_scene *scene);
/* From 0 to 1, by the outward normal. */
vec3 ball_colour(vec3 normal);

#endif
