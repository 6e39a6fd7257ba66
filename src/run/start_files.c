#include "run/start_files.h"

#include "base/alloc.h"
#include "base/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

enum {
    PIECE_SIZE = 1 << 20
};

static bool hash_file(const char *name, uint64_t *hash, mote_error *err)
{
    input_file input = {0};
    char *piece = allocate(PIECE_SIZE, 1, err);
    bool ok = piece && input_open(&input, name, err);
    *hash = 0;
    for (uint64_t offset = 0; ok && offset < input.size; offset += PIECE_SIZE) {
        size_t length = MIN(input.size - offset, PIECE_SIZE);
        ok = input_read(&input, offset, piece, length, err);
        *hash = XXH3_64bits_withSeed(piece, length, *hash);
    }
    input_close(&input);
    free(piece);
    return ok;
}

static bool pin(config *cfg, const config_entry *entry, bool accept_changed, mote_error *err)
{
    file_path place;
    uint64_t hash;
    TRY(path_absolute(&place, entry->value, err) && hash_file(place.text, &hash, err));
    char digits[17];
    char record[sizeof entry->name + sizeof "_hash"];
    snprintf(digits, sizeof digits, "%016" PRIx64, hash);
    snprintf(record, sizeof record, "%s_hash", entry->name);
    const char *recorded = config_get(cfg, BASE_STEP, record);
    if (recorded[0] && strcmp(recorded, digits) != 0 && !accept_changed)
        return FAIL_DATA(err,
                         "%s is not the file that these settings' run started from; restore it, or "
                         "pass --accept-changed-data",
                         place.text);
    return config_set(cfg, BASE_STEP, entry->name, place.text, err) &&
           config_set(cfg, BASE_STEP, record, digits, err);
}

bool start_files_pin(config *cfg, bool accept_changed, mote_error *err)
{
    for (size_t i = 0; i < cfg->base_count; i++)
        if (cfg->entries[i].setting->flags & SETTING_FILE && cfg->entries[i].value[0])
            TRY(pin(cfg, &cfg->entries[i], accept_changed, err));
    return true;
}

bool start_files_match(const char *typed, const char *pinned)
{
    file_path place;
    mote_error ignored;
    return pinned[0] &&
           (!path_absolute(&place, typed, &ignored) || strcmp(place.text, pinned) == 0);
}
