/* The libraries that the steps have opened. */
#pragma once

#include "../libraries/module.h"
#include "steps.h"

void *handle_of(const char *library);
const struct module *module_of(const char *library);
void *latest_handle(void);
const struct module *latest_module(void);

/* Calls it for a device, and says which runtime answered. */
void say_runtime(properties_function *function, int device);
