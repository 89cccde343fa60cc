/* The Go frames above a call through cgo. Go has no tables for the unwinder, which stops where the
 * goroutine's stack was left for the thread's; but Go keeps frame pointers. */
#pragma once

/* Appends them to the `depth` addresses that `backtrace` found, if those end in Go code. Returns
 * how many it added. It may change errno. */
int go_stack(void **addresses, int depth, int limit);
