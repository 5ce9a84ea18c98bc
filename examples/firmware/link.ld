/* Fits both of QEMU's boards, mps2-an386 and mps3-an547. There is no heap. */
MEMORY {
  FLASH (rx) : ORIGIN = 0, LENGTH = 512K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 512K
}

ENTRY(start)

SECTIONS {
  .text : {
    LONG(stack_top)
    KEEP(*(.handlers))
    *(.text*)
    *(SORT_BY_ALIGNMENT(.rodata*))
  } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : ALIGN(4) {
    constructors_begin = .;
    KEEP(*(.init_array*))
    constructors_end = .;
  } > FLASH
  .data : ALIGN(4) {
    data_begin = .;
    *(.data*)
    data_end = .;
  } > RAM AT > FLASH
  data_image = LOADADDR(.data);
  .bss : {
    *(SORT_BY_ALIGNMENT(.bss*))
    bss_end = .;
  } > RAM
  stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
