BASE_LIB := $(call archive,base,$(wildcard base/*.c))

# In link order: a fragment puts its archive before those that it uses.
ARCHIVES := $(BASE_LIB) $(ARCHIVES)
