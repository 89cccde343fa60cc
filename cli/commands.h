/* The subcommands. Each returns the exit status. */
#pragma once

#include "options.h"

int run_command(const struct options *options); /* also profile and verify */
int compare_command(const struct options *options);
int report_command(const struct options *options);
int doctor_command(const struct options *options);
