#include "search/sweep/attribute_dimensions.h"

#include <cmath>

#include "base/option.h"
#include "base/text.h"
#include "cases/attributes.h"
#include "cases/random_bits.h"

namespace belay::search {
namespace {

using host::AttrType;

constexpr int kDrawnValues = 5;
constexpr int64_t kMostWholeValues = 256;

// The ends, the numbers that code treats apart, and some others. Across many powers of ten, each is as likely.
std::vector<std::string> reals_in(const cases::Range& range, uint64_t seed) {
  const auto low = static_cast<float>(range.low);
  const auto high = static_cast<float>(range.high);
  std::set<float> values{low, high};
  for (const float special : {-1.0F, 0.0F, 0.5F, 1.0F, 2.0F}) values.insert(std::clamp(special, low, high));
  cases::RandomBits random(seed, range.name);
  for (int i = 0; i < kDrawnValues; ++i) {
    const double value = low > 0 ? low * std::pow(high / low, random.share()) : low + (high - low) * random.share();
    values.insert(std::clamp(*parse_number<float>(fmt::format("{:.3g}", value)), low, high));
  }
  return mapped(values, [](float value) { return fmt::to_string(value); });
}

// Empty if it has one value, or follows the dimensions.
Result<std::vector<std::string>> labels_of(const cases::NamedText& given, const host::Attribute& declared,
                                           uint64_t seed) {
  const AttrType type = declared.value.type;
  if (type != AttrType::kFloat && type != AttrType::kInt && type != AttrType::kBool) return {};
  std::vector<std::string> labels;
  if (has_any(given.text, {".."}) && type != AttrType::kBool) {
    const cases::Range range = BELAY_TRY(cases::parse_range(given));
    if (type == AttrType::kFloat) return reals_in(range, seed);
    if (range.high - range.low >= kMostWholeValues)
      return error("{} has over {} values; give it a dimension, as in {} with {}", given.name, kMostWholeValues,
                   Option{"dim", "k", given.text}, Option{"attr", given.name, "k"});
    for (auto value = static_cast<int64_t>(std::ceil(range.low)); value <= range.high; ++value)
      labels.push_back(std::to_string(value));
  } else if (has_any(given.text, {","}) && !has_any(given.text, {"min(", "max("})) {
    for (const std::string_view label : split(unbracketed(given.text), ',')) {
      BELAY_TRY(cases::parse_attribute(declared, label));
      add_once(labels, std::string(trim(label)));
    }
  }
  return labels;
}

}  // namespace

Status add_attribute_dimensions(SweepRequest& request, const std::vector<const host::OperatorDescription*>& operators) {
  std::vector<host::Attribute> declared;
  for (const host::OperatorDescription* op : operators) std::ranges::copy(op->attributes, std::back_inserter(declared));
  for (cases::NamedText& given : request.base.attributes) {
    const auto index = find_name(mapped(declared, &host::Attribute::name), given.name);
    if (!index) continue;
    std::vector<std::string> labels = BELAY_TRY(labels_of(given, declared[*index], request.base.seed));
    if (labels.empty()) continue;
    given.name = declared[*index].name;
    if (std::ranges::count(request.dimensions, given.name, &Dimension::name) != 0)
      return error("{} is both a dimension and an attribute with values of its own", given.name);
    request.dimensions.push_back({.name = given.name, .high = std::ssize(labels) - 1, .labels = std::move(labels)});
  }
  return {};
}

}  // namespace belay::search
