# polrun links RULES_LIB, so that needs libc alone. cmdcheck links POLICY_LIB statically, so that
# must not need libseccomp. The rules read git's index to tell committed files from secrets.
RULES_LIB := $(call archive,rules,$(call sources,policy/rules) grammar/git_index.c)
POLICY_LIB := $(call archive,policy,$(call sources,policy/layers policy/foreign))
ARCHIVES := $(POLICY_LIB) $(RULES_LIB) $(ARCHIVES)
