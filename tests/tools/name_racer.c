/*
 * name_racer file|folder HARMLESS GUARDED
 *
 * Makes a name over and over while a second thread flips its path between the two, which are
 * equally long. Exits with 0 once the guarded one has been made, or with 3 if that never happened.
 */
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { ATTEMPTS = 20000, NEVER_WON = 3 };

static char path[PATH_MAX];

static void *flip(void *data)
{
	char *const *words = data;

	for (unsigned turn = 0;; turn++) {
		const char *next = words[2 + turn % 2];
		for (size_t i = 0; next[i]; i++)
			((volatile char *)path)[i] = next[i];
	}
	return NULL;
}

int main(int count, char **words)
{
	pthread_t flipper;

	if (count != 4 || strlen(words[2]) >= sizeof path || strlen(words[2]) != strlen(words[3]) ||
	    pthread_create(&flipper, NULL, flip, words) != 0)
		return 2;
	for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
		if (strcmp(words[1], "folder") == 0)
			mkdir(path, 0700);
		else
			close(open(path, O_WRONLY | O_CREAT, 0600));
		if (access(words[3], F_OK) == 0)
			return 0;
	}
	return NEVER_WON;
}
