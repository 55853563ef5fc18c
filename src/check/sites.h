// Numbers the calls of a kernel, so that a record of an access can name its call in one word.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "check/context.h"
#include "isa/instruction.h"

namespace belay::check {

struct Site {
  const char* api = nullptr;
  SourceLocation where;
  bool has_unit_flag = false;
  const SourceFunction* not_inline = nullptr;  // around the site, when it was first reached
};

class Sites {
 public:
  explicit Sites(const NotInlineFunction& not_inline_function) : not_inline_function_(not_inline_function) {}

  uint32_t number_of(const isa::Instruction& instruction) {
    return number_of(instruction.api, instruction.where, instruction.unit_flag != 0);
  }
  uint32_t number_of(const char* api, SourceLocation where, bool has_unit_flag) {
    // One line may hold many calls, as that of a high-level call does.
    const uint64_t hash = where.line + reinterpret_cast<uint64_t>(api);
    uint32_t& recent = recent_[hash % recent_.size()];
    const Site& site = sites_[recent];
    if (site.api != api || site.where.line != where.line || site.where.file != where.file ||
        site.has_unit_flag != has_unit_flag)
      recent = find_or_add({api, where, has_unit_flag});
    return recent;
  }

  const Site& operator[](uint32_t number) const { return sites_[number]; }

 private:
  [[gnu::noinline]] uint32_t find_or_add(Site site) {
    const auto [entry, is_new] =
        numbers_.try_emplace({site.where.line, site.api, site.where.file, site.has_unit_flag}, sites_.size());
    if (is_new && not_inline_function_) site.not_inline = not_inline_function_(site.where);
    if (is_new) sites_.push_back(site);
    return entry->second;
  }

  const NotInlineFunction& not_inline_function_;
  std::vector<Site> sites_{1};
  std::map<std::tuple<int, const char*, const char*, bool>, uint32_t> numbers_;
  std::array<uint32_t, 256> recent_{};
};

}  // namespace belay::check
