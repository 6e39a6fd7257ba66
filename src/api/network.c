/* The calls of mote/network.h. They refuse a bad argument before anything has changed. */
#include "api/device.h"
#include "base/alloc.h"
#include "networks/file.h"
#include "networks/passes.h"
#include "networks/shape.h"
#include "run/guard.h"

#include <math.h>

struct mote_network {
    mote_log log;
    device *dev;
    network inner;
};

static mote_network *set_up(const mote_network_shape *shape, const mote_device_params *params,
                            mote_error *err)
{
    mote_network *net = allocate(1, sizeof *net, err);
    if (!net)
        return NULL;
    net->dev = public_device_open(params, "network", &net->log, err);
    if (!net->dev || !network_set_up(&net->inner, net->dev, shape, err))
        mote_network_close(&net);
    return net;
}

mote_network *mote_network_create(const mote_network_shape *shape, uint64_t seed,
                                  const mote_device_params *params, mote_error *err)
{
    mote_network_shape complete = *shape;
    mote_network *net = shape_complete(&complete, err) ? set_up(&complete, params, err) : NULL;
    if (net && !network_draw_parameters(&net->inner, seed, err))
        mote_network_close(&net);
    return net;
}

static bool expect_name(const char *file, mote_error *err)
{
    return (file && file[0]) || FAIL_USAGE(err, "no file is named for the network; give its path");
}

mote_network *mote_network_open(const char *file, const mote_device_params *params, mote_error *err)
{
    tensor_file opened = {0};
    mote_network_shape shape = {0};
    mote_network *net = NULL;
    if (expect_name(file, err) && network_file_open(&opened, file, &shape, err))
        net = set_up(&shape, params, err);
    if (net && !network_file_load(&opened, &net->inner, err))
        mote_network_close(&net);
    tensor_file_close(&opened);
    return net;
}

void mote_network_close(mote_network **handle)
{
    mote_network *net = *handle;
    if (!net)
        return;
    network_free(&net->inner);
    device_close(&net->dev);
    free(net);
    *handle = NULL;
}

bool mote_network_save(mote_network *net, const char *file, mote_saving what, mote_error *err)
{
    TRY(expect_name(file, err));
    if ((unsigned)what > MOTE_SAVE_PARAMETERS)
        return FAIL_USAGE(err, "what to save is %u; choose a mote_saving", (unsigned)what);
    guard *outputs = guard_begin(GUARD_THREAD, (word_list){0}, err);
    bool ok = outputs && network_write(&net->inner, file, what == MOTE_SAVE_ALL, err);
    guard_end(&outputs);
    return ok;
}

const mote_network_info *mote_network_describe(const mote_network *net)
{
    return &net->inner.info;
}

static bool expect_array(const char *name, const float *values, size_t count, mote_error *err)
{
    return values || !count || FAIL_USAGE(err, "%s is NULL; give an array", name);
}

/* A single NaN or infinity would spoil the gradient of the whole batch. */
static bool expect_finite(const char *name, const float *values, size_t count, uint32_t width,
                          mote_error *err)
{
    TRY(expect_array(name, values, count, err));
    for (size_t i = 0; i < count * width; i++)
        if (!isfinite(values[i]))
            return FAIL_USAGE(err, "%s[%zu] is %s; give only finite numbers", name, i,
                              isnan(values[i]) ? "NaN" : "infinite");
    return true;
}

bool mote_network_forward(mote_network *net, size_t count, const float *inputs, float *outputs,
                          mote_error *err)
{
    return expect_array("inputs", inputs, count, err) &&
           expect_array("outputs", outputs, count, err) &&
           network_forward(&net->inner, count, inputs, outputs, err);
}

bool mote_network_backward(mote_network *net, size_t count, const float *inputs,
                           const float *d_outputs, float *d_inputs, mote_error *err)
{
    const mote_network_info *info = &net->inner.info;
    return expect_finite("inputs", inputs, count, info->inputs, err) &&
           expect_finite("d_outputs", d_outputs, count, info->outputs, err) &&
           network_backward(&net->inner, count, inputs, d_outputs, d_inputs, err);
}

static bool complete_number(const char *name, double *value, double fallback, double limit,
                            mote_error *err)
{
    *value = *value == 0 ? fallback : *value;
    return (*value > 0 && *value < limit) ||
           FAIL_USAGE(err, "Adam's %s is %g; choose one above 0 and below %g", name, *value, limit);
}

static bool complete_adam(const mote_adam *given, mote_adam *adam, mote_error *err)
{
    *adam = given ? *given : (mote_adam){0};
    return complete_number("learning_rate", &adam->learning_rate, 0.01, 1e30, err) &&
           complete_number("beta1", &adam->beta1, 0.9, 1, err) &&
           complete_number("beta2", &adam->beta2, 0.99, 1, err) &&
           complete_number("epsilon", &adam->epsilon, 1e-15, 1e30, err);
}

bool mote_network_step(mote_network *net, const mote_adam *adam, mote_error *err)
{
    mote_adam complete;
    TRY(complete_adam(adam, &complete, err));
    network_step(&net->inner, &complete);
    return device_check(net->dev, err);
}

bool mote_network_train(mote_network *net, size_t count, const float *inputs, const float *targets,
                        mote_loss loss, const mote_adam *adam, double *value, mote_error *err)
{
    const mote_network_info *info = &net->inner.info;
    mote_adam complete;
    double found;
    if ((unsigned)loss > MOTE_RELATIVE_L1)
        return FAIL_USAGE(err, "the loss is %u; choose a mote_loss", (unsigned)loss);
    TRY(complete_adam(adam, &complete, err) &&
        expect_finite("inputs", inputs, count, info->inputs, err) &&
        expect_finite("targets", targets, count, info->outputs, err) &&
        network_compare(&net->inner, count, inputs, targets, loss, &found, err));
    if (!isfinite(found)) {
        network_clear_gradient(&net->inner);
        return FAIL_DATA(err, "the loss is not finite, so no step was taken; lower the learning "
                              "rate, or scale the inputs and targets down");
    }
    if (value)
        *value = found;
    return mote_network_step(net, &complete, err);
}

bool mote_network_get_parameters(mote_network *net, float *parameters, mote_error *err)
{
    return expect_array("parameters", parameters, net->inner.info.parameters, err) &&
           network_read_parameters(&net->inner, parameters, err);
}

bool mote_network_set_parameters(mote_network *net, const float *parameters, mote_error *err)
{
    return expect_finite("parameters", parameters, net->inner.info.parameters, 1, err) &&
           network_write_parameters(&net->inner, parameters, err);
}

bool mote_network_get_gradient(mote_network *net, float *d_parameters, mote_error *err)
{
    return expect_array("d_parameters", d_parameters, net->inner.info.parameters, err) &&
           network_read_gradient(&net->inner, d_parameters, err);
}
