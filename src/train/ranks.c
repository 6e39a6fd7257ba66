#include "train/ranks.h"

#include "base/alloc.h"
#include "base/system.h"

#include <string.h>
#include <xxhash.h>

enum {
    ROOT = 0,
    PIECE_SIZE = 16 << 20,
};

/* The values that barriers reduce. A minimum is the maximum of the negated values. */
enum {
    MIN_MEMORY,
    MIN_BUFFER,
    MIN_FREE,
    HOST_SHARERS,
    HAS_GPU,
    CPU_ONLY_RANK, /* plus one: it has only a CPU, and did not ask for it */
    MAX_DEVICE,
    MIN_DEVICE,
    MAX_RUN,
    MIN_RUN,
};

enum {
    COMMAND,
    COMMAND_DETAIL, /* the step to start at, or the status to stop with */
    COMMAND_SIZE,   /* of the settings to start with */
    WANTS_PAUSE,
    MAX_ROWS,
    MIN_ROWS,
    HAS_GATHERED,
};

enum {
    COMMAND_STOP,
    COMMAND_START,
    COMMAND_STEP,
};

static int64_t hash_of(const char *text, int64_t seed)
{
    return (int64_t)(XXH3_64bits_withSeed(text, strlen(text), (uint64_t)seed) >> 1);
}

static bool choose_device(rank_group *ranks, const mote_train_params *params, int64_t *values,
                          mote_error *err)
{
    const communicator *comm = ranks->comm;
    device_list list;
    TRY(device_list_read(&list, err));
    const device_info *best = device_list_choose(&list, params->device, &params->log, err);
    if (best) {
        size_t index = device_list_assign(&list, best, params->device, comm->local_rank);
        const device_info *own = &list.devices[index];
        bool is_gpu = strcmp(own->type, "gpu") == 0;
        bool was_asked = params->device || system_variable("MOTE_DEVICE");
        ranks->device = format_integer((int64_t)index);
        values[MIN_MEMORY] = -(int64_t)own->memory;
        values[MIN_BUFFER] = -(int64_t)own->max_buffer;
        uint64_t unused = device_free_memory(own);
        values[MIN_FREE] = -(int64_t)(unused ? unused : own->memory);
        /* A scheduler may show each rank only its own GPU, so only host memory is surely shared. */
        values[HOST_SHARERS] = own->shares_host_memory ? comm->local_size : 0;
        values[HAS_GPU] = is_gpu;
        values[CPU_ONLY_RANK] = is_gpu || was_asked ? 0 : comm->rank + 1;
        values[MAX_DEVICE] = hash_of(own->name, hash_of(own->driver, hash_of(own->platform, 0)));
        values[MIN_DEVICE] = -values[MAX_DEVICE];
    }
    device_list_free(&list);
    return best;
}

bool ranks_begin(rank_group *ranks, communicator *comm, const char *run,
                 const mote_train_params *params, mote_error *err)
{
    *ranks = (rank_group){.comm = comm};
    int64_t values[BARRIER_VALUES] = {[MAX_RUN] = hash_of(run, 0), [MIN_RUN] = -hash_of(run, 0)};
    TRY(comm_barrier(comm, choose_device(ranks, params, values, err), values, err));
    ranks->limits = (device_limits){(uint64_t)-values[MIN_MEMORY], (uint64_t)-values[MIN_BUFFER],
                                    (uint32_t)values[HOST_SHARERS], (uint64_t)-values[MIN_FREE]};
    ranks->is_mixed = values[MAX_DEVICE] != -values[MIN_DEVICE];
    if (values[HAS_GPU] && values[CPU_ONLY_RANK])
        return FAIL(
            err, MOTE_ERROR_DEVICE,
            "rank %u finds no usable GPU, and would hold up those that have one; run \"mote "
            "devices\" on its machine, or give it MOTE_DEVICE=cpu if that is meant",
            (uint32_t)values[CPU_ONLY_RANK] - 1);
    return values[MAX_RUN] == -values[MIN_RUN] ||
           FAIL_USAGE(err, "the ranks were given different runs; give all the same command, or "
                           "set MOTE_MPI=0 if each process is to train a run of its own");
}

static bool broadcast_array(communicator *comm, state_register *registry, size_t index, void *piece,
                            mote_error *err)
{
    bool is_root = comm->rank == ROOT;
    tensor shape = state_tensor(registry, index);
    for (uint64_t done = 0, all = tensor_bytes(&shape); done < all; done += PIECE_SIZE) {
        size_t size = MIN(all - done, PIECE_SIZE);
        TRY(!is_root || state_fetch(registry, index, done, piece, size, err));
        TRY(comm_barrier(comm, true, NULL, err) && comm_broadcast(comm, piece, size, ROOT, err));
        TRY(is_root || state_store(registry, index, done, piece, size, err));
    }
    return true;
}

/* Makes every register a copy of the root's. */
static bool broadcast_register(rank_group *ranks, trainer *run, mote_error *err)
{
    communicator *comm = ranks->comm;
    state_register *registry = &run->scene.host.registry;
    int64_t rows[BARRIER_VALUES] = {comm->rank == ROOT ? registry->rows : 0};
    TRY(comm_barrier(comm, true, rows, err));
    if (comm->rank != ROOT) {
        run->scene.method->free_scratch(run->scene.model);
        state_allocate(registry, (uint32_t)rows[0]);
    }
    void *piece = allocate(PIECE_SIZE, 1, err);
    bool ok = piece;
    for (size_t i = 0; ok && i < registry->count; i++)
        ok = broadcast_array(comm, registry, i, piece, err);
    free(piece);
    ranks->gathers = registry->gathers;
    return ok;
}

/* Both sides of every command. */
static bool exchange_command(rank_group *ranks, trainer *run, int64_t *values, mote_error *err)
{
    const state_register *registry = &run->scene.host.registry;
    values[MAX_ROWS] = registry->rows;
    values[MIN_ROWS] = -(int64_t)registry->rows;
    values[HAS_GATHERED] = registry->gathers != ranks->gathers;
    return comm_barrier(ranks->comm, true, values, err);
}

/*
 * Unlike devices round the same update differently. Given the same gradients that stays in the last
 * bits, until a refinement turns it into different rows.
 */
static bool resynchronise(rank_group *ranks, trainer *run, const int64_t *values, mote_error *err)
{
    bool may_differ =
        values[MAX_ROWS] != -values[MIN_ROWS] || (ranks->is_mixed && values[HAS_GATHERED]);
    return !may_differ || broadcast_register(ranks, run, err);
}

/* Both sides again. `text` is NULL where there was no room for it. */
static bool broadcast_settings(communicator *comm, char *text, int64_t size, mote_error *err)
{
    return comm_barrier(comm, text, NULL, err) &&
           comm_broadcast(comm, text, (size_t)size, ROOT, err);
}

static void describe_ranks(const rank_group *ranks, const trainer *run)
{
    const method_host *host = &run->scene.host;
    const device_info *info = device_facts(host->dev);
    announce(host->log, "ranks: %u, sharing %u views a step", ranks->comm->size, host->batch);
    if (ranks->is_mixed)
        notice(host->log,
               "the ranks' devices or drivers differ, so the result may depend in its last "
               "bits on which rank has which");
    if (info->host_sharers > 1 && host->memory.budget > budget_for_device(info))
        notice(
            host->log,
            "each of a machine's %u ranks has a budget of %s of its memory; if the model may grow "
            "that far, pass --max-memory auto",
            info->host_sharers, format_size_roughly(host->memory.budget).text);
}

bool ranks_start(rank_group *ranks, trainer *run, mote_error *err)
{
    text_buffer text = {0};
    bool ok = run_config_format(&run->scene.cfg, &text, err);
    int64_t values[BARRIER_VALUES] = {COMMAND_START, run->step, (int64_t)text.length};
    ok = ok && exchange_command(ranks, run, values, err) &&
         broadcast_settings(ranks->comm, text.data, values[COMMAND_SIZE], err) &&
         broadcast_register(ranks, run, err) && comm_barrier(ranks->comm, true, NULL, err);
    text_free(&text);
    if (ok)
        describe_ranks(ranks, run);
    return ok;
}

static bool start_worker(rank_group *ranks, trainer *run, const int64_t *values, mote_error *err)
{
    communicator *comm = ranks->comm;
    char *text = allocate((uint64_t)values[COMMAND_SIZE] + 1, 1, err);
    run->step = values[COMMAND_DETAIL];
    bool ok = broadcast_settings(comm, text, values[COMMAND_SIZE], err) &&
              run_config_parse(&run->scene.cfg, text, "the settings of rank 0", err);
    free(text);
    return ok && trainer_open_worker(run, err) && broadcast_register(ranks, run, err) &&
           scene_check(&run->scene, err);
}

bool ranks_step(rank_group *ranks, trainer *run, mote_error *err)
{
    int64_t values[BARRIER_VALUES] = {COMMAND_STEP};
    TRY(exchange_command(ranks, run, values, err));
    run->is_asked_to_pause |= values[WANTS_PAUSE];
    return resynchronise(ranks, run, values, err);
}

void ranks_stop(rank_group *ranks, const mote_error *failure)
{
    /* A worker that failed after the last step says so first. That has cost the run nothing. */
    mote_error too_late;
    while (
        !comm_barrier(ranks->comm, true,
                      (int64_t[BARRIER_VALUES]){COMMAND_STOP, failure ? failure->status : MOTE_OK},
                      &too_late) &&
        !comm_is_lost(ranks->comm))
        continue;
}

bool ranks_work(rank_group *ranks, const mote_train_params *params,
                bool (*self_test)(const trainer *run, mote_error *err), mote_error *err)
{
    const trainer fresh = {.params = params, .comm = ranks->comm, .limits = ranks->limits};
    trainer run = fresh;
    for (;;) {
        int64_t values[BARRIER_VALUES] = {0};
        values[WANTS_PAUSE] = run.scene.model && trainer_consult(&run) == MOTE_PAUSE;
        bool ok = exchange_command(ranks, &run, values, err);
        if (ok && values[COMMAND] == COMMAND_STOP) {
            trainer_close(&run);
            return values[COMMAND_DETAIL] == MOTE_OK ||
                   FAIL(err, (mote_status)values[COMMAND_DETAIL], "%s", "");
        }
        if (ok && values[COMMAND] == COMMAND_START)
            ok = start_worker(ranks, &run, values, err) && self_test(&run, err) &&
                 comm_barrier(ranks->comm, true, NULL, err);
        else if (ok && run.scene.method)
            ok = resynchronise(ranks, &run, values, err) && trainer_step(&run, err) &&
                 trainer_follow_schedule(&run, err);
        if (!ok) {
            comm_report_failure(ranks->comm, err);
            trainer_close(&run);
            TRY(!comm_is_lost(ranks->comm));
            run = fresh;
        }
    }
}
