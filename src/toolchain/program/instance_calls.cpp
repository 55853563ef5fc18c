#include "toolchain/program/instance_calls.h"

#include <elf.h>

#include <cstring>
#include <map>
#include <set>

#include "base/text.h"
#include "belay/abi/program/program.h"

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

template <typename T>
std::vector<T> table_at(std::string_view file, uint64_t offset_bytes, uint64_t bytes) {
  const std::string_view part = file.substr(offset_bytes, bytes);
  std::vector<T> rows(part.size() / sizeof(T));
  std::memcpy(rows.data(), part.data(), rows.size() * sizeof(T));
  return rows;
}

class Relocatable {
 public:
  explicit Relocatable(std::string_view file) : file_(file) {
    const Elf64_Ehdr header = table_at<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr)).at(0);
    // With very many sections, the count stands in the first, and the symbols' sections in a table of their own.
    const uint64_t count =
        header.e_shnum != 0 ? header.e_shnum : table_at<Elf64_Shdr>(file, header.e_shoff, file.size()).at(0).sh_size;
    sections_ = table_at<Elf64_Shdr>(file, header.e_shoff, count * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& section : sections_) {
      if (section.sh_type == SHT_RELA) relocations_[section.sh_info] = section;
      if (section.sh_type == SHT_SYMTAB_SHNDX) far_sections_ = rows_of<Elf64_Word>(section);
      if (section.sh_type != SHT_SYMTAB) continue;
      symbols_ = rows_of<Elf64_Sym>(section);
      names_ = file.data() + sections_.at(section.sh_link).sh_offset;
    }
  }

  size_t symbol_count() const { return symbols_.size(); }
  std::string_view name_of(size_t symbol) const { return names_ + symbols_[symbol].st_name; }
  uint64_t offset_of(size_t symbol) const {
    return sections_.at(section_of(symbol)).sh_offset + symbols_[symbol].st_value;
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
  template <typename T>
  std::vector<T> rows_of(const Elf64_Shdr& section) const {
    return table_at<T>(file_, section.sh_offset, section.sh_size);
  }

  size_t section_of(size_t symbol) const {
    return symbols_.at(symbol).st_shndx == SHN_XINDEX ? far_sections_.at(symbol) : symbols_[symbol].st_shndx;
  }

  std::string_view file_;
  std::vector<Elf64_Shdr> sections_;
  std::map<size_t, Elf64_Shdr> relocations_;  // by the section that they are in
  std::vector<Elf64_Sym> symbols_;
  std::vector<Elf64_Word> far_sections_;
  const char* names_ = nullptr;
};

}  // namespace

Status mark_instance_calls(const fs::path& object) {
  std::string file = BELAY_TRY(read_file(object));
  const Relocatable code(file);
  for (size_t symbol = 0; symbol < code.symbol_count(); ++symbol) {
    if (code.name_of(symbol).starts_with(kInstancePrefix))
      file.at(code.offset_of(symbol) + offsetof(Instance, calls)) = static_cast<char>(code.calls_from(symbol));
  }
  return write_file(object, {file});
}

}  // namespace belay::toolchain
