/* What a fleet's sums come to: their remarks, their closing sentence, and whether they pass. */
#pragma once

#include "fleet/fleet.h"
#include "output/verdict.h"

/* A budget holds for each group. */
struct verdict judge_fleet(const struct fleet *fleet, double budget, enum check check);

/* "alice", or with several dimensions "alice, python3". */
const char *group_name(const struct fleet *fleet, const struct group *group);
