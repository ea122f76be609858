#include "base/account.h"

#include <stdio.h>
#include <unistd.h>

const struct passwd *account_own(void)
{
	const uid_t user = getuid();

#ifdef __APPLE__
	return getpwuid(user);
#else
	/* getpwuid() would load libraries into a static program. */
	FILE *accounts = fopen("/etc/passwd", "re");
	const struct passwd *account = NULL;

	while (accounts && (account = fgetpwent(accounts)) && account->pw_uid != user)
		continue;
	if (accounts)
		fclose(accounts);
	return account;
#endif
}
