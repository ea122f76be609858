RE2C ?= re2c
LEMON ?= lemon

SCANNERS := $(patsubst %.re,$(GEN)/%.c,$(wildcard grammar/*.re))
GRAMMARS := $(patsubst %.y,$(GEN)/%.c,$(wildcard grammar/*.y))
GENERATED_HEADERS += $(GRAMMARS:.c=.h)

$(GEN)/grammar/%.c: grammar/%.re
	@mkdir -p $(@D)
	$(RE2C) -W -Werror --no-generation-date --no-version -o $@ $<

# lemon fails on a conflict. It leaves an unchanged header alone, which make would take as stale.
$(GEN)/grammar/%.c $(GEN)/grammar/%.h: grammar/%.y
	@mkdir -p $(@D)
	$(LEMON) -q -d$(@D) $<
	@touch $(GEN)/grammar/$*.h

# lemon's template is not written for these warnings.
$(addprefix %/,$(GRAMMARS:$(GEN)/%.c=%.o)): WARNINGS += -Wno-unused-parameter \
	-Wno-unused-variable -Wno-conversion -Wno-sign-conversion -Wno-missing-prototypes \
	-Wno-type-limits

GRAMMAR_LIB := $(call archive,grammar,$(wildcard grammar/*.c) $(SCANNERS) $(GRAMMARS))
ARCHIVES := $(GRAMMAR_LIB) $(ARCHIVES)
