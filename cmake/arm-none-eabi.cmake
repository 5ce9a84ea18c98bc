# Cross-compiles for a Cortex-M with no operating system. TYNE_CORE is cortex-m4 or cortex-m55.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_CXX_COMPILER arm-none-eabi-g++)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES TYNE_CORE)
set(CMAKE_CXX_FLAGS_INIT "-mcpu=${TYNE_CORE} -mthumb -mfloat-abi=hard -fno-exceptions -fno-rtti -fno-threadsafe-statics \
-ffunction-sections -fdata-sections -Wno-psabi")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nano.specs -Wl,--gc-sections")

set(set_cortex-m4 dsp)
set(set_cortex-m55 helium)
set(TYNE_CORE_INSTRUCTION_SET ${set_${TYNE_CORE}})

set(board_cortex-m4 mps2-an386)
set(board_cortex-m55 mps3-an547)
set(CMAKE_CROSSCOMPILING_EMULATOR qemu-system-arm -M ${board_${TYNE_CORE}} -nographic -monitor none -serial none -nic none
  -semihosting-config enable=on,target=native -kernel)
