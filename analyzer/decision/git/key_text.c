#include "analyzer/decision/git/key_text.h"

#include "policy/rules/places.h"

#include <ctype.h>

enum { LONGEST_NAME = 64, SHORTEST_VALUE = 20, LEAST_VARIETY = 10 };

/* Issuers mark their tokens with a prefix, for the sake of scanners like this one. */
static const struct token_form {
	const char *prefix;
	size_t least; /* characters after it */
	const char *what;
} token_forms[] = {
	{"AKIA", 16, "an AWS access key"},      {"ASIA", 16, "an AWS access key"},
	{"AIza", 35, "a Google API key"},       {"ya29.", 30, "a Google access token"},
	{"ghp_", 30, "a GitHub token"},         {"gho_", 30, "a GitHub token"},
	{"ghu_", 30, "a GitHub token"},         {"ghs_", 30, "a GitHub token"},
	{"ghr_", 30, "a GitHub token"},         {"github_pat_", 30, "a GitHub token"},
	{"glpat-", 20, "a GitLab token"},       {"npm_", 36, "an npm token"},
	{"pypi-AgE", 30, "a PyPI token"},       {"hf_", 34, "a Hugging Face token"},
	{"xoxb-", 20, "a Slack token"},         {"xoxp-", 20, "a Slack token"},
	{"xapp-", 20, "a Slack token"},         {"sk_live_", 20, "a Stripe key"},
	{"rk_live_", 20, "a Stripe key"},       {"sk-ant-", 20, "an API key"},
	{"sk-proj-", 20, "an API key"},         {"dop_v1_", 40, "a DigitalOcean token"},
	{"AGE-SECRET-KEY-1", 40, "an age key"},
};

static bool is_token_byte(char byte)
{
	return isalnum((unsigned char)byte) || byte == '_' || byte == '-';
}

static bool is_value_byte(char byte)
{
	return is_token_byte(byte) || byte == '+' || byte == '/';
}

static size_t run_of(bool (*belongs)(char), const char *text, const char *end)
{
	const char *at = text;

	while (at < end && belongs(*at))
		at++;
	return (size_t)(at - text);
}

static bool opens_with(const char *text, const char *end, const char *prefix)
{
	return *text == *prefix && (size_t)(end - text) >= strlen(prefix) &&
	       memcmp(text, prefix, strlen(prefix)) == 0;
}

/* Letters and digits of many kinds: not a word, a number or a row of x. */
static bool looks_random(const char *text, size_t length)
{
	bool seen[256] = {false};
	size_t variety = 0, digits = 0, letters = 0;

	for (size_t i = 0; i < length; i++) {
		const unsigned char byte = (unsigned char)text[i];
		variety += !seen[byte];
		seen[byte] = true;
		digits += isdigit(byte) != 0;
		letters += isalpha(byte) != 0;
	}
	return length >= SHORTEST_VALUE && variety >= LEAST_VARIETY && digits >= 2 && letters >= 2;
}

/* API_KEY=…, "password": "…" and their like. */
static bool is_credential_assignment(const char *word, size_t length, const char *end)
{
	const char *at = word + length;
	char name[LONGEST_NAME + 1] = {0};
	bool assigns = false;

	for (; at < end && *at && strchr("\"' \t:=", *at); at++)
		assigns |= *at == ':' || *at == '=';
	if (!assigns || length > LONGEST_NAME || !looks_random(at, run_of(is_value_byte, at, end)))
		return false;
	for (size_t i = 0; i < length; i++)
		name[i] = (char)(word[i] == '-' ? '_' : word[i]);
	return variable_is_credential(name);
}

static const char *judge_word(const char *word, size_t length, const char *end)
{
	if (opens_with(word, end, "PRIVATE KEY-----") ||
	    opens_with(word, end, "PRIVATE KEY BLOCK-----"))
		return "a private key";
	for (size_t i = 0; i < COUNT_OF(token_forms); i++) {
		const struct token_form *form = &token_forms[i];
		if (opens_with(word, end, form->prefix) &&
		    run_of(is_token_byte, word + strlen(form->prefix), end) >= form->least)
			return form->what;
	}
	if (opens_with(word, end, "sk-") && length >= 32 && looks_random(word, length))
		return "an API key";
	if (opens_with(word, end, "eyJ") && length >= 16 && word + length < end &&
	    opens_with(word + length, end, ".eyJ"))
		return "a JSON web token";
	return is_credential_assignment(word, length, end) ? "a password or token" : NULL;
}

const char *key_text_find(const char *text, size_t length)
{
	const char *const end = text + length;

	while (text < end) {
		const size_t word = run_of(is_token_byte, text, end);
		const char *what = word ? judge_word(text, word, end) : NULL;
		if (what)
			return what;
		text += word ? word : 1;
	}
	return NULL;
}
