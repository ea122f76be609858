# cmdcheck links POLICY_LIB statically and polrun links BUNDLE_LIB: neither may need libseccomp.
BUNDLE_LIB := $(BUILD)/lib/bundle.a
POLICY_LIB := $(BUILD)/lib/policy.a
COMPILER_LIB := $(BUILD)/lib/compiler.a
POLC_SOURCES := $(wildcard compiler/cli/*.c)
POLC_LIBS := -lyaml -ljansson $(if $(filter Linux,$(SYSTEM)),-lseccomp)

$(BUNDLE_LIB): $(call objects,$(wildcard runtime/bundle*.c))
$(POLICY_LIB): $(call objects,$(wildcard compiler/policy/*.c))
$(COMPILER_LIB): $(call objects,$(filter-out compiler/policy/% compiler/cli/%, \
	$(wildcard compiler/*/*.c)))

ARCHIVES := $(COMPILER_LIB) $(POLICY_LIB) $(BUNDLE_LIB) $(ARCHIVES)

all: $(COMPILER_LIB) $(POLICY_LIB) $(BUNDLE_LIB)

PROGRAMS += $(if $(POLC_SOURCES),$(BIN)/polc)
$(BIN)/polc: $(call objects,$(POLC_SOURCES)) $(COMPILER_LIB) $(POLICY_LIB) $(BUNDLE_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^ $(POLC_LIBS)
