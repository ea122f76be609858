#include "policy/rules/layer_text.h"

bool layer_text_is_empty(const char *text)
{
	static const char byte_order_mark[] = "\xEF\xBB\xBF";

	text += text_starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
	while (*(text += strspn(text, " \t\r\n"))) {
		if (*text == '#' || *text == '%')
			text += strcspn(text, "\r\n");
		else if (text_starts_with(text, "---") || text_starts_with(text, "..."))
			text += 3;
		else
			return false;
	}
	return true;
}
