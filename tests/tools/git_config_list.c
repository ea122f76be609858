/* Prints a configuration file's settings as `git config --null --list` does. */
#include "base/file.h"
#include "grammar/git_config.h"

#include <stdio.h>

int main(void)
{
	struct arena arena = {0};
	struct buffer text = {.arena = &arena};
	git_settings settings = {0};
	struct syntax_error error;
	const bool parsed = file_read_descriptor(0, SIZE_MAX, &text) == 0 &&
	                    git_config_parse(&arena, buffer_text(&text), &settings, &error);

	VECTOR_EACH(setting, settings) {
		printf("%s.", setting->section);
		if (setting->subsection)
			printf("%s.", setting->subsection);
		printf("%s%s%s%c", setting->key, setting->value ? "\n" : "",
		       setting->value ? setting->value : "", '\0');
	}
	arena_free(&arena);
	return !parsed;
}
