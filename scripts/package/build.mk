# Installing and packaging. The command finds the library in ../lib, so both hang from one PREFIX.

PREFIX ?= /usr/local
DESTDIR ?=

INSTALL_ROOT = "$(DESTDIR)$(PREFIX)"
MAN_PAGE := share/man/man1/propcache.1
COMPLETION := share/bash-completion/completions/propcache
MANUAL := share/doc/propcache

# The loader finds a bare libpropcache.so in /usr/local/lib only through its cache.
UPDATE_LOADER = $(if $(DESTDIR),,if [ "$$(id -u)" = 0 ]; then PATH=$$PATH:/sbin ldconfig; fi)

.PHONY: install uninstall dist
install: all ## install under PREFIX (/usr/local), staged in DESTDIR if that is set
	install -D -m 755 $(COMMAND) $(INSTALL_ROOT)/bin/propcache
	install -D -m 644 $(LIBRARY) $(INSTALL_ROOT)/lib/libpropcache.so
	install -D -m 644 scripts/package/propcache.1 $(INSTALL_ROOT)/$(MAN_PAGE)
	install -D -m 644 scripts/package/propcache.bash $(INSTALL_ROOT)/$(COMPLETION)
	install -D -m 644 -t $(INSTALL_ROOT)/$(MANUAL) README.md LICENSE
	install -D -m 644 -t $(INSTALL_ROOT)/$(MANUAL)/docs $(wildcard docs/*.md docs/*.svg)
	$(UPDATE_LOADER)

uninstall: ## remove what install put there
	rm -f $(addprefix $(INSTALL_ROOT)/,bin/propcache lib/libpropcache.so $(MAN_PAGE) $(COMPLETION))
	rm -rf $(INSTALL_ROOT)/$(MANUAL)
	$(UPDATE_LOADER)

dist: all ## make a relocatable tarball and a Debian package in build/dist
	rm -rf $(BUILD)/dist
	$(MAKE) --silent install DESTDIR=$(BUILD)/dist/tree PREFIX=/usr
	scripts/package/dist.sh $(BUILD)/dist $(VERSION)
