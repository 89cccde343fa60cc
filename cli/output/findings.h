/* What a profile's costs come to: for each that matters, where it arises and one thing to do. */
#pragma once

#include "profile/profile.h"

struct finding {
    const char *kind; /* its name in JSON */
    enum measure cause;
    double time_ns;
    const struct place *place; /* the costliest site, or NULL */
    const char *command;       /* the process to blame, or NULL */
    const char *sentence;
};

struct evidence;
extern const struct cause {
    const char *kind;
    const char *(*describe)(const struct evidence *found);
    const char *doing, *advice; /* in a few words, for a sum over many runs */
} causes[MEASURES];

/* Whether a cost of this share of a run's wall time is a finding. */
bool is_worth_saying(double share);

/* The start of a command, for a sentence. */
const char *quoted(const char *command);

/* Largest first, but the holder before the snapshot. The array ends with one that has no kind. */
const struct finding *find_findings(const struct profile *profile);

/* The sentence of the cache's finding, or of the largest, or else one on why there is none. */
const char *closing_sentence(const struct profile *profile, const struct finding *findings);

/* A sentence on the queries that no finding covers, if they cost more than the largest. Or NULL. */
const char *larger_cost(const struct profile *profile, const struct finding *findings);

/* The saving as a share of the time after start-up. NULL if that says nothing new. */
const char *after_start_up(const struct profile *profile);
