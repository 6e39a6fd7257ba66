/*
 * One edit of a model. Positions are in world coordinates, in which a splat lies at origin plus
 * mean.
 */
#ifndef MOTE_EDIT_EDIT_H
#define MOTE_EDIT_EDIT_H

#include "base/error.h"
#include "geometry/box.h"
#include "geometry/similarity.h"

typedef enum edit_kind {
    EDIT_TRANSLATE,       /* by `vector` */
    EDIT_ROTATE,          /* by the degrees in `vector`: about x, then y, then z */
    EDIT_SCALE,           /* by `amount` */
    EDIT_RECENTRE,        /* the median of the centres moves to zero */
    EDIT_LEVEL,           /* rotates the up axis onto `vector` */
    EDIT_LEVEL_TO,        /* the same, but the user names the vector */
    EDIT_CROP_BOX,        /* keeps what is centred between `vector` and `far_corner` */
    EDIT_CUT_BOX,         /* drops it */
    EDIT_CROP_SPHERE,     /* keeps what is centred within `amount` of `vector` */
    EDIT_CUT_SPHERE,      /* drops it */
    EDIT_MIN_OPACITY,     /* `amount` */
    EDIT_MIN_SIZE,        /* `amount` */
    EDIT_MAX_SIZE,        /* `amount` */
    EDIT_DROP_ISOLATED,   /* splats with fewer than `count` others within `amount` */
    EDIT_DROP_DETACHED,   /* from the subject by a gap of `amount`, or zero to have one chosen */
    EDIT_MIN_VIEWS,       /* drops what shows in fewer than `count` photos */
    EDIT_WITHIN_MASKS,    /* drops what lies outside the photos' masks */
    EDIT_DROP_NON_FINITE, /* what cannot be drawn */
    EDIT_NO_SKY,          /* drops what each input records as its sky */
    EDIT_KEEP,            /* the `count` most important, or if that is zero the share `amount` */
    EDIT_SH_DEGREE,       /* at most `count` */
    EDIT_UP,              /* is `vector`, or unknown if that is zero */
    EDIT_ORIGIN,          /* means are stored from `vector`; no splat moves */
    EDIT_RENDER_MODE,     /* antialiased if `count` is 1 */
    EDIT_FILTER_SIZE,     /* antialiased, with a filter of variance `amount` */
    EDIT_EPSG,            /* sets the EPSG code to `count`; zero removes it */
    EDIT_KIND_COUNT,
} edit_kind;

typedef struct edit {
    edit_kind kind;
    uint32_t count;
    const char *name, *text; /* the option and its value as typed, for messages */
    vec3 vector, far_corner;
    vec3 turn; /* of a box about its middle, as for EDIT_ROTATE */
    double amount;
    bool *verdicts; /* if it needs photos: whether each splat of the inputs stays, in order */
} edit;

static inline bool edit_needs_photos(edit_kind kind)
{
    return kind == EDIT_MIN_VIEWS || kind == EDIT_WITHIN_MASKS;
}

/* Both strings must outlive the edit. */
bool edit_parse(edit_kind kind, const char *name, const char *text, edit *out, mote_error *err);

/* The rotation by these degrees about x, then y, then z. */
similarity edit_rotation(vec3 degrees);
/* Undoes a box's turn: it takes the points in the box to those between its two corners. */
similarity edit_into_box(const edit *box);
/* The same box, as drawing takes it. */
crop_box edit_crop_box(const edit *box);

typedef struct point_text {
    char text[100];
} point_text;

/* In the form that an option takes, such as "1,0,-2.5", to 15 digits. */
point_text format_point(vec3 point);

#endif
