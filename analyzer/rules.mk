include analyzer/catalogue/rules.mk

ANALYZER_SOURCES := $(filter-out analyzer/catalogue/generator/%,$(call sources,analyzer))
ANALYZER_LIB := $(call archive,analyzer,$(ANALYZER_SOURCES) $(CATALOGUE_TABLES))
ARCHIVES := $(ANALYZER_LIB) $(ARCHIVES)
