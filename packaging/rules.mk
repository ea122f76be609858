# make install | uninstall [PREFIX=/usr/local] [LIBDIR=PREFIX/lib] [DESTDIR=]
# make dist | deb    leave a source archive of HEAD, or a package, in $(BUILD)

RELEASE := cmdcheck-$(LIBRARY_VERSION)

.PHONY: install uninstall dist deb
install uninstall deb: export BUILD := $(BUILD)
install uninstall deb: export VERSION := $(LIBRARY_VERSION)
install uninstall deb: export SHARED_NAME := $(SHARED_NAME)
install uninstall deb: export SHARED_LINK := $(SHARED_LINK)
install uninstall: export PREFIX := $(PREFIX)
install uninstall: export LIBDIR := $(LIBDIR)
install uninstall: export DESTDIR := $(DESTDIR)

install: all
install uninstall:
	@packaging/install-files $@

deb: all
	@packaging/make-deb

dist:
	@test -e .git || { echo 'make dist needs a git checkout' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'note: changes that are not committed are left out' >&2
	@mkdir -p $(BUILD)
	@git archive --prefix=$(RELEASE)/ -o $(BUILD)/$(RELEASE).tar.gz HEAD
	@echo $(BUILD)/$(RELEASE).tar.gz

# make formula [URL=where the archive will be served] leaves a Homebrew formula in $(BUILD).
.PHONY: formula
formula: export URL := $(URL)
formula: dist
	@packaging/make-formula $(BUILD)/$(RELEASE).tar.gz "$$URL" >$(BUILD)/cmdcheck.rb
	@echo $(BUILD)/cmdcheck.rb
