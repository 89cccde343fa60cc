#%Module
# For Lmod and Environment Modules. It finds the installation from its own place in it, so the tree
# can be moved, and this file can be linked into a site's module directory.

set root [file normalize $ModulesCurrentModulefile/../../../../..]

module-whatis "Caches and profiles the device queries of unmodified GPU programs"

proc ModulesHelp {} {
    puts stderr "propcache profile -- ./app   shows what the program's GPU queries cost"
    puts stderr "propcache run -- ./app       answers them from a cache"
}

prepend-path PATH $root/bin
prepend-path MANPATH $root/share/man
setenv PROPCACHE_HOME $root
