#include "run/colour_text.h"

#include "base/alloc.h"
#include "base/number.h"

#include <string.h>
#include <strings.h>

static const struct {
    const char *name, *channels;
} named_colours[] = {
    {"black", "0,0,0"}, {"white", "1,1,1"}, {"splatfacto", "0.1490,0.1647,0.2157"}};

static bool parse_channels(const char *text, float channels[3])
{
    const char *digits = text + (text[0] == '#');
    if (strlen(digits) == 6 && strspn(digits, "0123456789abcdefABCDEF") == 6) {
        long packed = strtol(digits, NULL, 16);
        for (int i = 0; i < 3; i++)
            channels[i] = (float)(packed >> (16 - 8 * i) & 255) / 255;
        return true;
    }
    for (int i = 0; i < 3; i++) {
        char *end;
        channels[i] = (float)scan_real(text, &end);
        TRY(end != text && *end == (i < 2 ? ',' : '\0') && channels[i] >= 0 && channels[i] <= 1);
        text = end + 1;
    }
    return true;
}

bool colour_parse(const char *text, const char *what, colour *value, mote_error *err)
{
    const char *spelled = text;
    for (size_t i = 0; i < COUNT_OF(named_colours); i++)
        if (strcasecmp(text, named_colours[i].name) == 0)
            spelled = named_colours[i].channels;
    float channels[3];
    if (!parse_channels(spelled, channels))
        return FAIL_USAGE(err,
                          "%s cannot be \"%s\"; use black, white, splatfacto, #RRGGBB, or R,G,B "
                          "with each from 0 to 1",
                          what, text);
    *value = (colour){channels[0], channels[1], channels[2], 0};
    return true;
}
