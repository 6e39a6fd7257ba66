/*
 * Fits a network to a signed distance field, and draws its surface by sphere tracing. The normals
 * are the network's gradients by its inputs.
 *
 *     cc -O2 fit-sdf.c $(pkg-config --cflags --libs mote) -lm -o fit-sdf
 *     ./fit-sdf >surface.ppm
 */
#include <mote.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BATCH = 1 << 14,
    SIDE = 400, /* of the picture */
    RAYS = SIDE * SIDE,
};

static mote_error err;

static void require(bool ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "fit-sdf: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

/* Three rings and a ball, in the unit cube. The distance to a mesh would serve as well. */
static float true_distance(const float point[3])
{
    float p[3] = {point[0] - 0.5F, point[1] - 0.5F, point[2] - 0.5F};
    float nearest = hypotf(hypotf(p[0], p[1]), p[2]) - 0.16F;
    for (int i = 0; i < 3; i++)
        nearest =
            fminf(nearest, hypotf(hypotf(p[i], p[(i + 1) % 3]) - 0.33F, p[(i + 2) % 3]) - 0.04F);
    return nearest;
}

static float uniform(void)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (float)(state >> 40) * 0x1p-24F;
}

/* Most samples lie near the surface, where a relative loss asks for the most precision too. */
static void train(mote_network *net, long steps)
{
    static float points[BATCH][3], distances[BATCH];
    for (long step = 1; step <= steps; step++) {
        for (size_t i = 0; i < BATCH; i++) {
            do {
                for (int axis = 0; axis < 3; axis++)
                    points[i][axis] = uniform();
                distances[i] = true_distance(points[i]);
            } while (i % 2 && fabsf(distances[i]) > 0.03F);
        }
        mote_adam adam = {.learning_rate = 0.01 * pow(0.01, (double)step / (double)steps)};
        double loss;
        require(mote_network_train(net, BATCH, *points, distances, MOTE_RELATIVE_L1, &adam, &loss,
                                   &err),
                err.message);
        if (step % 50 == 0)
            fprintf(stderr, "step %ld: relative error %.4f\n", step, loss);
    }
}

/* The camera's axes. Its rays are parallel. */
static const float right[3] = {0.8F, -0.6F, 0}, down[3] = {-0.3F, -0.4F, -0.866F},
                   ahead[3] = {0.52F, 0.693F, -0.5F};

static float points[RAYS][3], values[RAYS], normals[RAYS][3];
static int pixel_of[RAYS];

/* Leaves the points where rays meet the surface, and returns their count. */
static size_t trace(mote_network *net)
{
    for (int i = 0; i < RAYS; i++) {
        int row = i / SIDE;
        float x = (float)(i % SIDE) / SIDE - 0.5F, y = (float)row / SIDE - 0.5F;
        for (int axis = 0; axis < 3; axis++)
            points[i][axis] = 0.5F + 0.8F * (x * right[axis] + y * down[axis]) - 0.4F * ahead[axis];
        pixel_of[i] = i;
    }
    size_t count = RAYS;
    for (int round = 0; round < 40; round++) {
        require(mote_network_forward(net, count, *points, values, &err), err.message);
        size_t kept = 0;
        for (size_t i = 0; i < count; i++) {
            float depth = 0;
            for (int axis = 0; axis < 3; axis++) {
                points[kept][axis] = points[i][axis] + values[i] * ahead[axis];
                depth += (points[kept][axis] - 0.5F) * ahead[axis];
            }
            pixel_of[kept] = pixel_of[i];
            kept += depth < 0.4F;
        }
        count = kept;
    }
    return count;
}

static void draw(mote_network *net)
{
    static unsigned char picture[RAYS][3];
    size_t hits = trace(net);
    for (size_t i = 0; i < hits; i++)
        values[i] = 1;
    require(mote_network_backward(net, hits, *points, values, *normals, &err), err.message);
    double error = 0;
    for (size_t i = 0; i < hits; i++) {
        float length = hypotf(hypotf(normals[i][0], normals[i][1]), normals[i][2]) + 1e-9F;
        for (int axis = 0; axis < 3; axis++)
            picture[pixel_of[i]][axis] = (unsigned char)(128 + 127 * normals[i][axis] / length);
        error += fabsf(true_distance(points[i])) / (double)hits;
    }
    printf("P6 %d %d 255\n", SIDE, SIDE);
    require(fwrite(picture, sizeof picture, 1, stdout) && fflush(stdout) == 0,
            "cannot write the picture");
    fprintf(stderr, "%zu rays hit, on average %.5f from the true surface\n", hits, error);
}

int main(int argc, char **argv)
{
    long steps = argc == 2 ? strtol(argv[1], NULL, 10) : 500;
    require(argc <= 2 && steps > 0, "usage: fit-sdf [STEPS] >SURFACE.ppm");
    mote_network_shape shape = {
        .encodings = {{.type = MOTE_HASH_GRID,
                       .inputs = 3,
                       .log2_hashmap_size = 16,
                       .base_resolution = 4,
                       .max_resolution = 64}},
        .width = 64,
        .hidden_layers = 2,
        .outputs = 1,
    };
    mote_network *net = mote_network_create(&shape, 0, NULL, &err);
    require(net, err.message);
    train(net, steps);
    draw(net);
    mote_network_close(&net);
    return EXIT_SUCCESS;
}
