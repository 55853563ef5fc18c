#include "toolchain/code_map.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "toolchain/compiler.h"
#include "toolchain/debug_info.h"
#include "toolchain/elf_tables.h"
#include "toolchain/hooks.h"

namespace belay::toolchain {
namespace {

constexpr std::string_view kHooks =
    "pc switch cmp1 cmp2 cmp4 cmp8 const_cmp1 const_cmp2 const_cmp4 const_cmp8 cmpf cmpd";
// From the start of a call to the bytes that its relocation fills, at most.
constexpr uint64_t kOpcodeBytes = 2;

}  // namespace

Command coverage_flags() {
  Command flags{"-fsanitize-coverage=trace-pc,trace-cmp"};
  append(flags, is_clang(compiler())
                    ? Command{"-fsanitize-coverage=no-prune"}
                    : Command{"-fno-tree-ch", "-fno-thread-jumps", "-fno-tree-dominator-opts", "-fno-ssa-phiopt",
                              "-fno-tree-sink", "-fno-tree-loop-optimize", "-fno-move-loop-invariants",
                              "-fno-reorder-blocks", "--param=logical-op-non-short-circuit=0"});
#ifndef __x86_64__
  flags.emplace_back("-fplt");  // or the calls share one relocation
#endif
  return flags;
}

// The relocations show where each call of a hook is, also one that is never made.
Command coverage_link_flags(const Command& other_link_flags) {
  Command flags{"-Wl,--emit-relocs"};
  if (std::ranges::count(other_link_flags, "-Wl,--gc-sections") != 0)
    flags.emplace_back("-fuse-ld=bfd");  // gold crashes
  for (const std::string_view hook : split(kHooks, ' '))
    flags.push_back(fmt::format("-Wl,--wrap=__sanitizer_cov_trace_{}", hook));
  return flags;
}

CodeMap::CodeMap(const fs::path& library) {
  find_blocks(library);
  std::map<const char*, std::optional<uint32_t>> numbers;
  const auto number_of = [&](const char* file) {
    const auto [known, is_new] = numbers.try_emplace(file);
    if (!is_new || is_library_header(file)) return known->second;
    const std::string name = place_in_recipe(fs::path(file).lexically_normal(), 0).file;
    add_once(files, name);
    return known->second = std::ranges::find(files, name) - files.begin();
  };
  const DebugFile debug(library);
  for (const CodeStretch& code : debug.stretches()) {
    const std::optional<uint32_t> file = number_of(code.file);
    if (!file) continue;
    const Stretch stretch{code.begin, code.end, {*file, code.line, code.column}};
    add_to_blocks(stretch);
    if (!code.is_inlined_call) own_stretches_.push_back(stretch);
  }
  std::ranges::sort(own_stretches_, {}, &Stretch::begin);
}

void CodeMap::find_blocks(const fs::path& library) {
  const Result<std::string> file = read_file(library);
  if (!file) return;
  const ElfTables tables(*file);
  for (const Elf64_Sym& symbol : tables.symbols) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_size != 0)
      functions_.emplace_back(symbol.st_value, symbol.st_value + symbol.st_size);
  }
  std::ranges::sort(functions_);
  for (const Elf64_Shdr& section : tables.sections) {
    if (section.sh_type != SHT_RELA || (section.sh_flags & SHF_ALLOC) != 0 ||
        (tables.sections.at(section.sh_info).sh_flags & SHF_EXECINSTR) == 0)
      continue;
    for (const Elf64_Rela& relocation : tables.rows_of<Elf64_Rela>(section)) {
      if (has_any(tables.name_of(ELF64_R_SYM(relocation.r_info)), {"cov_trace_pc", "belay_count_code_block"}))
        blocks.push_back({relocation.r_offset - kOpcodeBytes});
    }
  }
  std::ranges::sort(blocks, {}, &Block::begin);
  // A function's prologue comes before its first call.
  for (size_t i = 0; i < blocks.size(); ++i) {
    const auto after = std::ranges::upper_bound(functions_, std::pair(blocks[i].begin + kOpcodeBytes, UINT64_MAX));
    blocks[i].function = after == functions_.begin() ? 0 : std::prev(after)->first;
    if (i == 0 || blocks[i - 1].function != blocks[i].function) blocks[i].begin = blocks[i].function;
  }
}

void CodeMap::add_to_blocks(const Stretch& stretch) {
  const auto after = std::ranges::upper_bound(functions_, std::pair(stretch.begin, UINT64_MAX));
  if (after == functions_.begin() || stretch.begin >= std::prev(after)->second || blocks.empty()) return;
  for (size_t i = block_at(stretch.begin); i < blocks.size() && blocks[i].begin + kOpcodeBytes < stretch.end; ++i) {
    if (blocks[i].function == std::prev(after)->first)
      add_once(blocks[i].lines, {stretch.position.file, stretch.position.line});
  }
}

size_t CodeMap::block_at(uint64_t offset) const {
  return std::max<ptrdiff_t>(std::ranges::upper_bound(blocks, offset, {}, &Block::begin) - blocks.begin() - 1, 0);
}

std::optional<CodeMap::Position> CodeMap::position_at(uint64_t offset) const {
  const auto after = std::ranges::lower_bound(own_stretches_, offset, {}, &Stretch::begin);
  if (after == own_stretches_.begin() || std::prev(after)->end < offset) return std::nullopt;
  return std::prev(after)->position;
}

}  // namespace belay::toolchain
