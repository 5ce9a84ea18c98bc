// A QEMU plugin that counts how often each instruction runs. Its argument is out=FILE.
//
// A line of that file has a count, an address, the instruction's bytes and its function. An instruction that QEMU
// translated more than once has several lines.
#include <cinttypes>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <deque>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// Debian has no header for the interface. These are its functions in version 1, which QEMU has up to 8.2.
extern "C" {
struct QemuBlock;
struct QemuInstruction;
void qemu_plugin_register_vcpu_tb_trans_cb(std::uint64_t plugin, void (*)(std::uint64_t, QemuBlock*));
void qemu_plugin_register_vcpu_tb_exec_inline(QemuBlock* block, int operation, void* counter, std::uint64_t operand);
void qemu_plugin_register_atexit_cb(std::uint64_t plugin, void (*)(std::uint64_t, void*), void* context);
std::size_t qemu_plugin_tb_n_insns(const QemuBlock* block);
QemuInstruction* qemu_plugin_tb_get_insn(const QemuBlock* block, std::size_t index);
const std::uint8_t* qemu_plugin_insn_data(const QemuInstruction* instruction);
std::size_t qemu_plugin_insn_size(const QemuInstruction* instruction);
std::uint64_t qemu_plugin_insn_vaddr(const QemuInstruction* instruction);
const char* qemu_plugin_insn_symbol(const QemuInstruction* instruction);

extern const int qemu_plugin_version = 1;
}

namespace {

struct Instruction {
  std::uint64_t address;
  std::vector<std::uint8_t> bytes;
};

struct Block {
  std::uint64_t runs = 0;
  const char* function = nullptr;
  std::vector<Instruction> instructions;
};

struct Counts {
  std::string file;
  std::deque<Block> blocks;  ///< which never move
};

/// Never destroyed, as QEMU may ask for the report after static destructors have run.
Counts& counts() {
  static Counts& only = *new Counts;
  return only;
}

void watch(std::uint64_t /*plugin*/, QemuBlock* translated) {
  Block& block = counts().blocks.emplace_back();
  block.function = qemu_plugin_insn_symbol(qemu_plugin_tb_get_insn(translated, 0));
  for (std::size_t index = 0; index < qemu_plugin_tb_n_insns(translated); ++index) {
    const QemuInstruction* const found = qemu_plugin_tb_get_insn(translated, index);
    const std::span bytes(qemu_plugin_insn_data(found), qemu_plugin_insn_size(found));
    block.instructions.push_back({qemu_plugin_insn_vaddr(found), {bytes.begin(), bytes.end()}});
  }
  constexpr int add = 0;
  qemu_plugin_register_vcpu_tb_exec_inline(translated, add, &block.runs, 1);
}

void report(std::uint64_t /*plugin*/, void* /*context*/) {
  std::FILE* const file = std::fopen(counts().file.c_str(), "w");
  if (file == nullptr) return std::perror(counts().file.c_str());
  for (const Block& block : counts().blocks) {
    for (const Instruction& instruction : block.instructions) {
      std::fprintf(file, "%" PRIu64 " %" PRIu64 " ", block.runs, instruction.address);
      for (const std::uint8_t byte : instruction.bytes) std::fprintf(file, "%02x", byte);
      std::fprintf(file, " %s\n", block.function != nullptr ? block.function : "?");
    }
  }
  std::fclose(file);
}

}  // namespace

extern "C" int qemu_plugin_install(std::uint64_t plugin, const void* /*emulator*/, int count, char** arguments) {
  constexpr std::string_view key = "out=";
  if (count != 1 || !std::string_view(arguments[0]).starts_with(key)) return 1;
  counts().file = arguments[0] + key.size();
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, watch);
  qemu_plugin_register_atexit_cb(plugin, report, nullptr);
  return 0;
}
