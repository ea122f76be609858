/* Any text gives located settings or a located error, and the settings survive being written. */
#include "grammar/git_config.h"
#include "tests/fuzz/fuzz.h"

static void add_quoted(struct buffer *out, const char *text)
{
	buffer_add_char(out, '"');
	for (; *text; text++) {
		if (strchr("\"\\\n", *text))
			buffer_add_char(out, '\\');
		buffer_add(out, *text == '\n' ? "n" : text, 1);
	}
	buffer_add_char(out, '"');
}

static const char *written(struct arena *arena, const git_settings *settings)
{
	struct buffer out = {.arena = arena};

	VECTOR_EACH(setting, *settings) {
		buffer_printf(&out, "[%s", *setting->section ? setting->section : "none");
		if (setting->subsection) {
			buffer_add_char(&out, ' ');
			add_quoted(&out, setting->subsection);
		}
		buffer_printf(&out, "]%s", setting->key);
		if (setting->value) {
			buffer_add_char(&out, '=');
			add_quoted(&out, setting->value);
		}
		buffer_add_char(&out, '\n');
	}
	return buffer_text(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct arena arena = {0};
	const char *text = fuzz_text(&arena, data, size);
	git_settings settings = {0}, again = {0};
	struct syntax_error error;

	if (!git_config_parse(&arena, text, &settings, &error)) {
		FUZZ_REQUIRE(error.message);
		fuzz_require_span(error.span, strlen(text));
	}
	VECTOR_EACH(setting, settings)
		fuzz_require_span(setting->span, strlen(text));
	const char *plain = written(&arena, &settings);
	FUZZ_REQUIRE(git_config_parse(&arena, plain, &again, &error));
	FUZZ_REQUIRE(again.count == settings.count && text_equal(written(&arena, &again), plain));
	arena_free(&arena);
	return 0;
}
