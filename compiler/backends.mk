BACKENDS_LIB := $(BUILD)/lib/backends.a
BACKENDS_LDLIBS := -lyaml -ljansson $(if $(filter Linux,$(SYSTEM)),-lseccomp)
$(BACKENDS_LIB): $(call objects,compiler/backends.c compiler/bundle/writer.c \
	$(wildcard compiler/bpf/*.c compiler/sbpl/*.c) $(GEN)/built_in_rules.c $(GEN)/sbpl_base.c)

ARCHIVES := $(BACKENDS_LIB) $(ARCHIVES)

# A file as a C array that is named after the target, and its size.
define embed
@mkdir -p $(@D)
@{ printf '#include <stddef.h>\nconst unsigned char $(basename $(@F))[] = {\n' && \
	od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' && \
	printf '};\nconst size_t $(basename $(@F))_size = sizeof $(basename $(@F));\n'; } > $@
endef

$(GEN)/built_in_rules.c: compiler/bpf/built_in.yaml
	$(embed)
$(GEN)/sbpl_base.c: compiler/sbpl/base.sb
	$(embed)

# A cross build names the bundle that a native build has made: it is the same for every target.
DEFAULT_BUNDLE ?= $(GEN)/default.bundle
DEFAULT_BUNDLE_OBJECT := $(OBJ)/default_bundle.o
$(GEN)/default_bundle.c: $(DEFAULT_BUNDLE)
	$(embed)
$(GEN)/default.bundle: $(BUILD)/tools/make-default-bundle
	$< > $@
$(BUILD)/tools/make-default-bundle: $(OBJ)/compiler/bundle/make_default.o $(BACKENDS_LIB) \
		$(POLICY_LIB) $(RULES_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^ $(BACKENDS_LDLIBS)

$(BUILD)/tools/make-filter: $(OBJ)/compiler/tools/make_filter.o $(BACKENDS_LIB) $(POLICY_LIB) \
		$(RULES_LIB) $(BASE_LIB)
	@mkdir -p $(@D)
	$(LINK) $(LINK_DYNAMIC) -o $@ $^ $(BACKENDS_LDLIBS)

all: $(DEFAULT_BUNDLE_OBJECT)
