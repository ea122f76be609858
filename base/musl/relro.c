/* musl leaves a static program's relocated tables writable, where glibc closes them. */
#include <link.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>

static int close_tables(struct dl_phdr_info *program, size_t size, void *data)
{
	const uintptr_t page = getauxval(AT_PAGESZ);

	(void)size;
	(void)data;
	for (size_t i = 0; i < program->dlpi_phnum; i++) {
		const ElfW(Phdr) *part = &program->dlpi_phdr[i];
		const uintptr_t place = program->dlpi_addr + part->p_vaddr;
		const uintptr_t start = place & -page, end = (place + part->p_memsz) & -page;
		if (part->p_type == PT_GNU_RELRO && mprotect((void *)start, end - start, PROT_READ))
			abort();
	}
	return 0;
}

__attribute__((constructor)) static void at_start(void)
{
	dl_iterate_phdr(close_tables, NULL);
}
