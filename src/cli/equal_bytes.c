#include "cli/equal_bytes.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct verdict {
    const char *answer, *reason;
} verdict;

static verdict judge(const selftest_report *report, const recorded_outcome *outcome)
{
    if (outcome->differing && outcome->cured == outcome->differing)
        return (verdict){
            "no",
            "Pass -s device.own_routines=true, with which this device trains the recorded models."};
    if (outcome->differing)
        return (verdict){"no", "This device trains, but its models differ from other devices'."};
    if (outcome->count && !report->device.keeps_denormals)
        return (verdict){"likely",
                         "The models are as recorded, but this device flushes denormal numbers."};
    if (outcome->count)
        return (verdict){"yes", "This device trains the recorded models, to the byte."};
    if (report->arithmetic == ARITHMETIC_FAST)
        return (verdict){
            "no",
            "With fast arithmetic this device trains, but its models differ from other devices'."};
    if (report->family.family == FAMILY_CPU)
        return (verdict){"untried",
                         "Only the gpu kernels promise them; run \"mote selftest " RECORDED_PREFIX
                         "\"."};
    return (verdict){"untried", "Once the checks pass, run \"mote selftest " RECORDED_PREFIX "\"."};
}

void equal_bytes_print(const selftest_report *report, const recorded_outcome *outcome)
{
    if (outcome->count)
        printf("\nThe recorded trainings\n");
    for (size_t i = 0; i < outcome->count; i++) {
        const recorded_training *item = &outcome->trainings[i];
        printf("  %-5s %-17s %016" PRIx64, item->found == item->expected ? "same" : "OTHER",
               item->name, item->found);
        if (item->found != item->expected)
            printf(", not %016" PRIx64, item->expected);
        putchar('\n');
    }
    verdict result = judge(report, outcome);
    printf("\nEqual bytes: %s. %s\n", result.answer, result.reason);
}

static json_t *describe_hash(uint64_t hash)
{
    return json_sprintf("%016" PRIx64, hash);
}

json_t *equal_bytes_describe(const selftest_report *report, const recorded_outcome *outcome)
{
    json_t *trainings = json_array();
    for (size_t i = 0; i < outcome->count; i++) {
        const recorded_training *item = &outcome->trainings[i];
        json_array_append_new(trainings, json_pack("{s:s, s:o, s:o}", "name", item->name, "actual",
                                                   describe_hash(item->found), "expected",
                                                   describe_hash(item->expected)));
    }
    verdict result = judge(report, outcome);
    return json_pack("{s:s, s:s, s:o}", "answer", result.answer, "reason", result.reason,
                     "trainings", trainings);
}
