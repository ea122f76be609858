# A program that is linked as cmdcheck and polrun are, to try what base/musl adds.
test: $(BUILD)/tests/tools/static-libc
$(BUILD)/tests/tools/static-libc: $(call static,$(OBJ)/tests/static/libc.o)
	@mkdir -p $(@D)
	$(call link_static,-o $@ $^)
$(OBJ)/tests/static/libc.o $(MUSL_BUILD)/obj/tests/static/libc.o: HARDENING += -fno-builtin
$(OBJ)/tests/static/libc.o $(MUSL_BUILD)/obj/tests/static/libc.o: WARNINGS := -w
