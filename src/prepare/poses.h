/* What either solver leaves. */
#ifndef MOTE_PREPARE_POSES_H
#define MOTE_PREPARE_POSES_H

#include "prepare/photos.h"

typedef struct found_poses {
    file_path models;  /* holds a folder for each model, perhaps none */
    uint64_t key;      /* a hash of all their inputs */
    bool is_published; /* the dataset has the model of that key */
} found_poses;

/* Takes the key of a solver's last stage. */
void poses_set_key(found_poses *poses, const prepare_job *job, uint64_t key);
/* COLMAP's name for the camera model of the photos that share a camera with this, their first. */
const char *poses_camera_model(const prepare_job *job, const photo_list *photos, size_t first);

#endif
