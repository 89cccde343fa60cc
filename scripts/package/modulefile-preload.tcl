#%Module
# For Lmod and Environment Modules. It gives every program the environment that `propcache run`
# gives one, and finds the installation from its own place in it, as the propcache module does.

set root [file normalize $ModulesCurrentModulefile/../../../../..]

module-whatis "Caches the GPU device queries of every program that is started"

proc ModulesHelp {} {
    puts stderr "Adds libpropcache.so to LD_PRELOAD, so that every program's GPU queries are cached."
    puts stderr "PROPCACHE_MODE=off ./app   runs one program without the cache"
}

# The RPM has the library in lib64.
set library [lindex [glob -nocomplain -directory $root lib/libpropcache.so lib64/libpropcache.so] 0]
if {$library eq ""} {
    error "there is no libpropcache.so in $root/lib or lib64; link to this file, and do not copy it"
}

# The loader splits LD_PRELOAD at spaces and colons, and its search path at semicolons and colons.
if {![regexp {[ :]} $library]} {
    prepend-path LD_PRELOAD $library
} elseif {![regexp {[;:]} $library]} {
    prepend-path LD_LIBRARY_PATH [file dirname $library]
    prepend-path LD_PRELOAD [file tail $library]
} else {
    error "the loader cannot take a path with a colon or semicolon; move $root"
}

# A shared AddressSanitizer would refuse to start behind a preload.
prepend-path ASAN_OPTIONS verify_asan_link_order=0
