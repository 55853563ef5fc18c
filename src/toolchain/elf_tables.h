// The sections, symbols and relocations of an object or a library that the system's compiler has made.
#pragma once

#include <elf.h>

#include <cstring>
#include <string_view>
#include <vector>

namespace belay::toolchain {

// The file's bytes must outlive it.
class ElfTables {
 public:
  explicit ElfTables(std::string_view file) : file_(file) {
    const Elf64_Ehdr header = table_at<Elf64_Ehdr>(0, sizeof(Elf64_Ehdr)).at(0);
    // With very many sections, the count stands in the first.
    const uint64_t count =
        header.e_shnum != 0 ? header.e_shnum : table_at<Elf64_Shdr>(header.e_shoff, file.size()).at(0).sh_size;
    sections = table_at<Elf64_Shdr>(header.e_shoff, count * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr& section : sections) {
      if (section.sh_type != SHT_SYMTAB) continue;
      symbols = rows_of<Elf64_Sym>(section);
      names_ = file.data() + sections.at(section.sh_link).sh_offset;
    }
  }

  template <typename T>
  std::vector<T> rows_of(const Elf64_Shdr& section) const {
    return table_at<T>(section.sh_offset, section.sh_size);
  }

  std::string_view name_of(size_t symbol) const { return names_ + symbols.at(symbol).st_name; }

  std::vector<Elf64_Shdr> sections;
  std::vector<Elf64_Sym> symbols;

 private:
  template <typename T>
  std::vector<T> table_at(uint64_t offset_bytes, uint64_t bytes) const {
    const std::string_view part = file_.substr(offset_bytes, bytes);
    std::vector<T> rows(part.size() / sizeof(T));
    std::memcpy(rows.data(), part.data(), rows.size() * sizeof(T));
    return rows;
  }

  std::string_view file_;
  const char* names_ = nullptr;
};

}  // namespace belay::toolchain
