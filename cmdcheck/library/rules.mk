# libcmdcheck, static and shared. Both export the functions of cmdcheck.h and nothing else.

PREFIX ?= /usr/local
LIBDIR ?= $(PREFIX)/lib
OBJCOPY ?= objcopy
LIBRARY_VERSION := $(shell sed -n 's/.*CMDCHECK_VERSION "\(.*\)"/\1/p' base/version.h)
LIBRARY_PARTS := $(OBJ)/cmdcheck/library/library.o $(CHECKER_LIBS)

ifeq ($(SYSTEM),Darwin)
SHARED_NAME := libcmdcheck.0.dylib
SHARED_LINK := libcmdcheck.dylib
LINK_SHARED := -dynamiclib -install_name @rpath/$(SHARED_NAME)
LOCALIZE := :
else
SHARED_NAME := libcmdcheck.so.0
SHARED_LINK := libcmdcheck.so
LINK_SHARED := -shared -Wl,-soname,$(SHARED_NAME),-z,relro,-z,now,--gc-sections
LOCALIZE := $(OBJCOPY) --localize-hidden
endif

# One object, so that the names which its parts share can be made local.
$(OBJ)/libcmdcheck.o: $(LIBRARY_PARTS)
	$(CC) -r -nostdlib -o $@ $^
	$(LOCALIZE) $@

$(BUILD)/lib/libcmdcheck.a: $(OBJ)/libcmdcheck.o

$(BUILD)/lib/$(SHARED_NAME): $(OBJ)/libcmdcheck.o
	$(LINK) $(LINK_SHARED) -o $@ $^ -lyaml -ljansson

$(BUILD)/lib/$(SHARED_LINK): $(BUILD)/lib/$(SHARED_NAME)
	ln -sf $(SHARED_NAME) $@

all: $(BUILD)/lib/libcmdcheck.a $(BUILD)/lib/$(SHARED_LINK)

.PHONY: test-threads
test-threads:
	@$(MAKE) test ONLY=unit/test_library BUILD=$(BUILD)/threads SANITIZE=thread CFLAGS='-O1 -g'
