/* Constants lie beside the headers, not after the code: one mapping fewer to make at each start. */
SECTIONS
{
	.rodata : { *(.rodata .rodata.*) }
	.eh_frame_hdr : { *(.eh_frame_hdr) }
	.eh_frame : { KEEP(*(.eh_frame)) }
}
INSERT AFTER .rela.dyn;
