/*
 * Fits a network to a picture, as a function from a place to a colour. Then it saves the network,
 * and draws the picture from it.
 *
 *     cc -O2 fit-image.c $(pkg-config --cflags --libs mote) -lm -o fit-image
 *     djpeg photo.jpg | ./fit-image photo.safetensors >fit.ppm
 */
#include <mote.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    BATCH = 1 << 16
};

static unsigned width, height;
static unsigned char (*pixels)[3];
static float places[BATCH][2], colours[BATCH][3];
static mote_error err;

static void require(bool ok, const char *message)
{
    if (!ok) {
        fprintf(stderr, "fit-image: %s\n", message);
        exit(EXIT_FAILURE);
    }
}

/* A number of a PPM file's header, and the space after it. */
static unsigned read_number(void)
{
    char digits[7];
    while (scanf(" %1[#]", digits) == 1 && scanf("%*[^\r\n]") != EOF)
        continue;
    return scanf("%6[0-9]%*c", digits) == 1 ? (unsigned)strtoul(digits, NULL, 10) : 0;
}

static void read_picture(void)
{
    bool is_ppm = getchar() == 'P';
    is_ppm = is_ppm && getchar() == '6';
    width = read_number();
    height = read_number();
    require(is_ppm && width && height && read_number() == 255,
            "the input is not a binary PPM picture of 8 bits; make one with djpeg or ffmpeg");
    size_t count = (size_t)width * height;
    pixels = calloc(count, sizeof *pixels);
    require(pixels, "the picture does not fit in memory");
    require(fread(pixels, sizeof *pixels, count, stdin) == count, "the picture is cut short");
}

static unsigned longer_side(void)
{
    return width > height ? width : height;
}

/* A hash grid covers the unit square. */
static void locate(size_t pixel, float place[2])
{
    size_t x = pixel % width, y = pixel / width;
    place[0] = ((float)x + 0.5F) / (float)longer_side();
    place[1] = ((float)y + 0.5F) / (float)longer_side();
}

static void train(mote_network *net, long steps)
{
    uint64_t random = 1;
    for (long step = 1; step <= steps; step++) {
        for (size_t i = 0; i < BATCH; i++) {
            random = random * 6364136223846793005U + 1442695040888963407U;
            size_t pixel = (random >> 24) % ((size_t)width * height);
            locate(pixel, places[i]);
            for (int c = 0; c < 3; c++)
                colours[i][c] = (float)pixels[pixel][c] / 255;
        }
        mote_adam adam = {.learning_rate = step < steps * 9 / 10 ? 0.02 : 0.004};
        double loss;
        require(mote_network_train(net, BATCH, *places, *colours, MOTE_L2, &adam, &loss, &err),
                err.message);
        if (step % 50 == 0)
            fprintf(stderr, "step %ld: %.2f dB\n", step, -10 * log10(loss));
    }
}

static void draw(mote_network *net)
{
    size_t total = (size_t)width * height;
    double squares = 0;
    printf("P6 %u %u 255\n", width, height);
    for (size_t first = 0; first < total; first += BATCH) {
        size_t count = total - first < BATCH ? total - first : BATCH;
        for (size_t i = 0; i < count; i++)
            locate(first + i, places[i]);
        require(mote_network_forward(net, count, *places, *colours, &err), err.message);
        for (size_t i = 0; i < count; i++) {
            for (int c = 0; c < 3; c++) {
                long byte = lroundf(255 * fminf(fmaxf(colours[i][c], 0), 1));
                squares += pow((double)(byte - pixels[first + i][c]) / 255, 2);
                putchar((int)byte);
            }
        }
    }
    require(fflush(stdout) == 0 && !ferror(stdout), "cannot write the picture");
    fprintf(stderr, "all pixels: %.2f dB\n", -10 * log10(squares / 3 / (double)total));
}

int main(int argc, char **argv)
{
    long steps = argc == 3 ? strtol(argv[2], NULL, 10) : 300;
    require((argc == 2 || argc == 3) && steps > 0,
            "usage: fit-image NETWORK [STEPS] <PICTURE.ppm >FIT.ppm");
    read_picture();
    mote_network_shape shape = {
        .encodings = {{.type = MOTE_HASH_GRID,
                       .inputs = 2,
                       .log2_hashmap_size = 16,
                       .max_resolution = longer_side() > 32 ? longer_side() / 2 : 16}},
        .width = 64,
        .hidden_layers = 2,
        .outputs = 3,
    };
    mote_network *net = mote_network_create(&shape, 0, NULL, &err);
    require(net, err.message);
    train(net, steps);
    require(mote_network_save(net, argv[1], MOTE_SAVE_PARAMETERS, &err), err.message);
    draw(net);
    mote_network_close(&net);
    free(pixels);
    return EXIT_SUCCESS;
}
