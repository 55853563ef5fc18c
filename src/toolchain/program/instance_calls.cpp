#include "toolchain/program/instance_calls.h"

#include <map>
#include <set>

#include "base/text.h"
#include "belay/abi/program/program.h"
#include "toolchain/elf_tables.h"

namespace belay::toolchain {
namespace {

using program::Instance;

constexpr std::string_view kInstancePrefix = "_ZN5belay7program8instanceI";
constexpr std::string_view kKernelPrefix = "_ZN5belay6kernel";

// How the names of the library's functions begin.
constexpr std::pair<Instance::Calls, std::string_view> kFunctions[] = {
    {Instance::kCubeWork, "multiply drain load_fractals load_squares load_unfolded matmul_ conv_"},
    {Instance::kVectorWork,
     "lanewise reduce compare select pointwise broadcast move_indexed gather transpose sort merge_sort fill_global "
     "register_matmuls"},
    {Instance::kMoves, "copy_ cross_core sync_all set_value store"}};

uint8_t calls_of(std::string_view symbol) {
  if (!symbol.starts_with(kKernelPrefix)) return 0;
  const std::string_view name = symbol.substr(symbol.find_first_not_of("0123456789", kKernelPrefix.size()));
  for (const auto& [calls, starts] : kFunctions) {
    if (std::ranges::any_of(split(starts, ' '), [&](std::string_view start) { return name.starts_with(start); }))
      return calls;
  }
  return 0;
}

class Relocatable : public ElfTables {
 public:
  explicit Relocatable(std::string_view file) : ElfTables(file) {
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type == SHT_RELA) relocations_[section.sh_info] = section;
      if (section.sh_type == SHT_SYMTAB_SHNDX) far_sections_ = rows_of<Elf64_Word>(section);
    }
  }

  uint64_t offset_of(size_t symbol) const {
    return sections.at(section_of(symbol)).sh_offset + symbols[symbol].st_value;
  }

  uint8_t calls_from(size_t first_symbol) const {
    uint8_t calls = 0;
    std::set<size_t> seen;
    for (std::vector<size_t> pending{first_symbol}; !pending.empty();) {
      const size_t symbol = pending.back();
      pending.pop_back();
      if (section_of(symbol) == SHN_UNDEF) calls |= calls_of(name_of(symbol));
      const auto table = relocations_.find(section_of(symbol));
      if (table == relocations_.end() || !seen.insert(table->first).second) continue;
      for (const Elf64_Rela& each : rows_of<Elf64_Rela>(table->second)) pending.push_back(ELF64_R_SYM(each.r_info));
    }
    return calls;
  }

 private:
  size_t section_of(size_t symbol) const {
    return symbols.at(symbol).st_shndx == SHN_XINDEX ? far_sections_.at(symbol) : symbols[symbol].st_shndx;
  }

  std::map<size_t, Elf64_Shdr> relocations_;  // by the section that they are in
  std::vector<Elf64_Word> far_sections_;      // of the symbols, if there are very many sections
};

}  // namespace

Status mark_instance_calls(const fs::path& object) {
  std::string file = BELAY_TRY(read_file(object));
  const Relocatable code(file);
  for (size_t symbol = 0; symbol < code.symbols.size(); ++symbol) {
    if (code.name_of(symbol).starts_with(kInstancePrefix))
      file.at(code.offset_of(symbol) + offsetof(Instance, calls)) = static_cast<char>(code.calls_from(symbol));
  }
  return write_file(object, {file});
}

}  // namespace belay::toolchain
