#include "findings/array_overrun.h"

#include <fmt/format.h>

#include <algorithm>

namespace belay {
namespace {

struct IndexSite {
  struct Type {
    // Its name follows it, in quotes.
    std::string_view name() const { return reinterpret_cast<const char*>(this + 1); }

    uint16_t kind;
    uint16_t twice_log2_bits;  // plus 1 if it is signed
  };

  const char* file;
  uint32_t line;
  uint32_t column;
  const Type* array;
  const Type* index;
};

}  // namespace

std::optional<Finding> array_overrun(const void* raw_site, uintptr_t index) {
  const auto& site = *static_cast<const IndexSite*>(raw_site);
  const std::string_view name = site.array->name().substr(1);
  const std::string_view type = name.substr(0, name.find('\''));
  if (type.ends_with("[1]") && std::ranges::count(type, '[') == 1) return std::nullopt;
  const int spare_bits = 64 - std::min(64, 1 << (site.index->twice_log2_bits / 2));
  const std::string number = site.index->twice_log2_bits % 2 != 0
                                 ? fmt::to_string(static_cast<int64_t>(index << spare_bits) >> spare_bits)
                                 : fmt::to_string(index);
  Finding finding = Finding::at({site.file, static_cast<int>(site.line)}, rule::kArrayOutOfBounds, Severity::kError,
                                fmt::format("index {} is outside an array of type {}", number, type));
  finding.hint = "make the array large enough for every shape and core count, or limit the index";
  return finding;
}

}  // namespace belay
