BASE_LIB := $(BUILD)/lib/base.a
$(BASE_LIB): $(call objects,$(wildcard base/*.c))

# In link order: a fragment puts its archive before those that it uses.
ARCHIVES := $(BASE_LIB) $(ARCHIVES)
