#include "imaging/gain_trend.h"

#include "base/alloc.h"
#include "geometry/matrix.h"

enum {
    /* Among fewer photos, chance makes a trend. They are held only to their mean. */
    FEWEST_FOR_TREND = 32,
};

/* For each photo, so that a term in which the cameras hardly differ explains nothing. */
#define RIDGE 0.05
/* Two deviations, squared, and doubled because each pair of neighbours counts twice. */
#define CHANCE 8.0

trend_terms *gain_trend_terms(const dataset *data, mote_error *err)
{
    trend_terms *all = allocate(data->view_count - data->held_out_count, sizeof *all, err);
    for (size_t view = 0, place = 0; all && view < data->view_count; view++) {
        if (data->views[view].held_out)
            continue;
        const camera *cam = &data->views[view].camera;
        vec3 at = vec3_sub(cam->position, data->frame.centre), to = cam->forward;
        at = vec3_scale(at, 1 / MAX(data->frame.radius, vec3_length(at) / 2));
        all[place++] = (trend_terms){{1, to.x, to.y, to.z, at.x, at.y, at.z}};
    }
    return all;
}

static double trend_at(const trend_terms *terms, const double *trend, size_t size)
{
    double sum = 0;
    for (size_t i = 0; i < size; i++)
        sum += terms->values[i] * trend[i];
    return sum;
}

/*
 * Gains that scatter have a trend by chance, and the scene would have to take on what was removed
 * of that. But the scene's own sheen can pass for such a trend too. So half as much is left as
 * their scatter accounts for. The mean always goes.
 */
static void remove_from_channel(photo_record *records, const trend_terms *terms, size_t count,
                                size_t channel, const double *trend, size_t size)
{
    double photos = 0, sum = 0, squares = 0, scatter = 0;
    for (size_t photo = 0; photo < count; photo++) {
        double weight = MIN(records[photo].visits, 1), along = trend_at(&terms[photo], trend, size);
        double left = records[photo].log_gains[channel] - along;
        photos += weight;
        sum += weight * along;
        squares += weight * along * along;
        scatter += weight * left * left;
    }
    if (photos == 0)
        return;
    double mean = sum / photos, explained = squares - sum * mean;
    double allowed = (double)(size - 1) * scatter / photos / 4;
    double kept = explained > allowed ? sqrt(allowed / explained) : 1;
    for (size_t photo = 0; photo < count; photo++)
        if (records[photo].visits > 0)
            records[photo].log_gains[channel] -=
                mean + (1 - kept) * (trend_at(&terms[photo], trend, size) - mean);
}

void gains_remove_trend(photo_record *records, const trend_terms *terms, size_t count)
{
    double visited = 0;
    for (size_t photo = 0; photo < count; photo++)
        visited += MIN(records[photo].visits, 1);
    size_t size = visited >= FEWEST_FOR_TREND ? TREND_TERMS : 1;
    double matrix[TREND_TERMS * TREND_TERMS] = {0}, ridge[TREND_TERMS] = {0};
    double trends[3][TREND_TERMS] = {{0}};
    for (size_t photo = 0; photo < count; photo++) {
        const double *own = terms[photo].values;
        for (size_t i = 0; i < size; i++) {
            double weighted = MIN(records[photo].visits, 1) * own[i];
            for (size_t k = 0; k <= i; k++)
                matrix[i * size + k] += weighted * own[k];
            for (size_t channel = 0; channel < 3; channel++)
                trends[channel][i] += weighted * records[photo].log_gains[channel];
        }
    }
    for (size_t i = 1; i < size; i++)
        ridge[i] = RIDGE * visited;
    cholesky_factor(matrix, size, ridge, 1e-9);
    for (size_t channel = 0; channel < 3; channel++) {
        cholesky_solve(matrix, size, trends[channel]);
        remove_from_channel(records, terms, count, channel, trends[channel], size);
    }
}

double gains_drift(const photo_record *records, size_t count)
{
    double product = 0, own_squares = 0, other_squares = 0;
    for (size_t photo = 1; photo + 1 < count; photo++)
        for (size_t channel = 0; channel < 3; channel++) {
            double own = records[photo].log_gains[channel];
            double other =
                (records[photo - 1].log_gains[channel] + records[photo + 1].log_gains[channel]) / 2;
            product += own * other;
            own_squares += own * own;
            other_squares += other * other;
        }
    if (!(product > 0))
        return 0;
    /* The slope of least squares, shrunk as James and Stein do. */
    double explained = product * product / (own_squares * other_squares);
    double shrinkage = 1 - CHANCE * (1 - explained) / (explained * (double)count);
    return MIN(product / other_squares, 1) * MIN(MAX(shrinkage, 0), 1);
}
