#include "cases/case_combinations.h"

#include <algorithm>

#include "base/text.h"
#include "cases/json_input.h"

namespace belay::cases {
namespace {

enum Axis : uint8_t { kType, kFormat, kRange, kShape, kDistribution, kAxisCount };

struct ListedField {
  std::string_view name;
  Axis axis;
  std::string_view joiner;  // between the numbers of a value in a case's name; empty if a value is no list
};

constexpr ListedField kFields[] = {
    {"type", kType, ""},
    {"format", kFormat, ""},
    {"ori_format", kFormat, ""},
    {"value_range", kRange, ".."},
    {"shape", kShape, "x"},
    {"ori_shape", kShape, "x"},
    {"typical_shape", kShape, "x"},
    {"data_distribute", kDistribution, ""},
};

bool lists_values(const Json& value, const ListedField& field) {
  return value.is_array() && !value.empty() && (field.joiner.empty() || value[0].is_array());
}

// The longest list along one axis, which names its cases.
struct Listing {
  const Json* values = nullptr;
  const ListedField* field = nullptr;
  std::string path;

  size_t count() const { return values == nullptr ? 1 : values->size(); }

  std::string label(size_t index) const {
    const Json& value = (*values)[index];
    return value.is_array() ? fmt::to_string(fmt::join(mapped(value, text_of), field->joiner)) : text_of(value);
  }
};

using Listings = std::array<Listing, kAxisCount>;

Status add_listings(const Json& tensor, const std::string& path, Listings& listings) {
  for (const ListedField& field : kFields) {
    const Json& value = member_of(tensor, field.name);
    const bool is_overruled = (field.axis == kRange || field.axis == kDistribution) && is_given(tensor, "value");
    if (!lists_values(value, field) || value.size() == 1 || is_overruled) continue;
    Listing& listing = listings[field.axis];
    if (listing.values == nullptr) listing = {&value, &field, fmt::format("{}.{}", path, field.name)};
    if (listing.count() != value.size())
      return error("{} lists {} values, and {}.{} lists {}; give as many for each, or one for all", listing.path,
                   listing.count(), path, field.name, value.size());
  }
  return {};
}

// The axes whose values go together; the first group is named after a dtype.
std::vector<std::vector<Axis>> groups_of(const Listings& listings, bool formats_differ) {
  const size_t lead = std::max({listings[kType].count(), listings[kFormat].count(), listings[kRange].count()});
  std::vector<std::vector<Axis>> groups(1);
  for (const Axis axis : {kType, kFormat, kRange, kShape, kDistribution}) {
    if (listings[axis].count() == 1) continue;
    const bool may_join = axis < kShape || (axis == kShape && formats_differ && listings[kFormat].count() == lead);
    (may_join && listings[axis].count() == lead ? groups[0] : groups.emplace_back()).push_back(axis);
  }
  return groups;
}

}  // namespace

const Json& CaseCombination::value_of(const Json& tensor, std::string_view name) const {
  static const Json kNothing;
  const ListedField& field = *std::ranges::find(kFields, name, &ListedField::name);
  const Json& value = member_of(tensor, name);
  if (lists_values(value, field)) return value[std::min(indices[field.axis], value.size() - 1)];
  return is_given(tensor, name) || (name == "shape" && value.is_array()) ? value : kNothing;
}

Result<std::vector<CaseCombination>> combinations_of(const Json& description) {
  Listings listings;
  const Json* first_tensor = nullptr;
  bool formats_differ = false;
  for (const char* side : {"input_desc", "output_desc"}) {
    size_t index = 0;
    for (const Json& tensor : member_of(description, side)) {
      BELAY_TRY(add_listings(tensor, fmt::format("{}[{}]", side, index++), listings));
      if (first_tensor == nullptr) first_tensor = &tensor;
      const Json& formats = member_of(tensor, "format");
      formats_differ |= std::adjacent_find(formats.begin(), formats.end(), std::not_equal_to()) != formats.end();
    }
  }
  std::vector<CaseCombination> combinations(1);
  const auto groups = groups_of(listings, formats_differ);
  for (const std::vector<Axis>& group : groups) {
    if (group.empty()) continue;
    const Listing& listing = listings[group[0]];
    if (combinations.size() * listing.count() > kMaxFiledCases)
      return error("its lists combine to more than the limit of {} cases", kMaxFiledCases);
    for (const CaseCombination& shorter : std::exchange(combinations, {})) {
      for (size_t i = 0; i < listing.count(); ++i) {
        CaseCombination& longer = combinations.emplace_back(shorter);
        for (const Axis axis : group) longer.indices[axis] = i;
        longer.suffix +=
            fmt::format("/{}-{}", i + 1,
                        &group == groups.data() ? text_of(longer.value_of(*first_tensor, "type")) : listing.label(i));
      }
    }
  }
  return combinations;
}

}  // namespace belay::cases
