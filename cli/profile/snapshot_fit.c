#include "profile/snapshot_fit.h"

#include "common/snapshot_file.h"

#include <string.h>

static bool is_stored(enum function function, const char *attribute)
{
    return (function == FN_cuInit || snapshot_can_store(function)) &&
           strcmp(attribute, attribute_label(CUDA_ATTRIBUTE, CUDA_COMPUTE_MODE).text) != 0;
}

/* A static runtime shows as lookups outside any other query, and those make the real start. NVML
 * and OpenCL load the driver for themselves. */
bool fits_snapshot(const struct record *record)
{
    uint64_t questions[API_COUNT] = {0}, starts = 0;
    if (!(record->header.flags & RECORD_ONLY_QUERIES))
        return false;
    for (uint32_t i = 0; i < record->counts[ENTRY_TOTALS]; i++) {
        const struct record_totals *totals = &record->totals[i];
        enum function function = function_named(record->text + totals->function);
        if (totals->flags & QUERY_NESTED || !totals->count || function == FN_cuDriverGetVersion)
            continue;
        if (function == FUNCTION_COUNT || function_rows[function].api > CUDA_RUNTIME ||
            totals->errors || !is_stored(function, record->text + totals->attribute))
            return false;
        *(function == FN_cuInit ? &starts : &questions[function_rows[function].api]) +=
            totals->count;
    }
    /* It stands in for one library. A runtime's own start shows as one cuInit. */
    if (questions[CUDA_RUNTIME] && (questions[CUDA_DRIVER] || starts > 1))
        return false;
    return questions[CUDA_DRIVER] + questions[CUDA_RUNTIME] <= SNAPSHOT_MOST_ANSWERS;
}
