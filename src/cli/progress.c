#include "cli/progress.h"

#include "base/alloc.h"
#include "base/system.h"
#include "cli/output.h"
#include "cli/signals.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define TERMINAL_INTERVAL 0.2
#define PIPE_INTERVAL 10.0
#define RATE_MEMORY_SECONDS 15.0

enum {
    WIDEST_BAR = 40
};

number_text format_duration(double seconds)
{
    long whole = lround(MIN(seconds, 1e9));
    number_text out;
    if (whole >= 3600)
        snprintf(out.text, sizeof out.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60,
                 whole % 60);
    else
        snprintf(out.text, sizeof out.text, "%ld:%02ld", whole / 60, whole % 60);
    return out;
}

bool progress_is_due(progress_meter *meter, int64_t done)
{
    double now = system_seconds();
    /* Going backwards is a restart from a checkpoint. */
    if (!meter->has_started || done < meter->shown_done) {
        meter->has_started = true;
        meter->is_terminal = output_is_terminal();
        meter->shown_done = done;
        meter->shown_at = now;
    }
    return !meter->quiet &&
           now - meter->shown_at >= (meter->is_terminal ? TERMINAL_INTERVAL : PIPE_INTERVAL);
}

static void show_bar(double share, const char *words)
{
    char bar[WIDEST_BAR + 1] = "";
    char line[512];
    int room = output_terminal_width() - (int)strlen(words) - 4;
    int width = MIN(room, WIDEST_BAR);
    for (int i = 0; i < width; i++)
        bar[i] = i < (int)(share * width) ? '#' : '-';
    snprintf(line, sizeof line, "[%s] %s", bar, words);
    output_status_line(width > 0 ? line : words);
}

void progress_show(progress_meter *meter, int64_t done, int64_t total, const char *details)
{
    double now = system_seconds();
    double fade = exp((meter->shown_at - now) / RATE_MEMORY_SECONDS);
    meter->recent_seconds = meter->recent_seconds * fade + (now - meter->shown_at);
    meter->recent_units = meter->recent_units * fade + (double)(done - meter->shown_done);
    meter->shown_at = now;
    meter->shown_done = done;

    double left =
        (double)MAX(total - done, 0) * meter->recent_seconds / MAX(meter->recent_units, 1e-3);
    char words[256];
    snprintf(words, sizeof words, "%s %" PRId64 "/%" PRId64 "  %s left%s", meter->unit, done, total,
             format_duration(left).text, details);
    if (meter->is_terminal)
        show_bar(total ? (double)done / (double)total : 1, words);
    else
        output_message(words);
}

bool progress_report(void *user, const char *unit, int64_t done, int64_t total)
{
    progress_meter *meter = user;
    if (unit != meter->unit)
        *meter = (progress_meter){.unit = unit, .quiet = meter->quiet};
    /* COLMAP and ffmpeg report in bursts, so the rate is updated only when they advance. */
    if (progress_is_due(meter, done) && done > meter->shown_done && total)
        progress_show(meter, done, total, "");
    return true;
}

bool progress_follow(void *user, const char *unit, int64_t done, int64_t total)
{
    return progress_report(user, unit, done, total) && signals_poll() != MOTE_PAUSE;
}
