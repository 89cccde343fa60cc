// Asks 20 times through cgo.
package main

// int cuInit(unsigned flags);
// int cuDeviceGetAttribute(int *value, int attribute, int device);
import "C"

//go:noinline
func readClock() C.int {
	var clock C.int
	C.cuDeviceGetAttribute(&clock, 13, 0) // site: go
	return clock
}

func main() {
	C.cuInit(0)
	for i := 0; i < 20; i++ {
		readClock()
	}
}
