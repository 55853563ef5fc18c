#include "scaffold/stand_in.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "project/tokens.h"
#include "report/json.h"

namespace belay::scaffold {
namespace {

constexpr std::string_view kTakenNames =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char class compl const constexpr continue "
    "decltype default delete do double else enum explicit export extern false float for friend goto half if inline int "
    "long main mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public register "
    "return short signed sizeof static struct switch template this throw true try typedef typeid typename union "
    "unsigned using virtual void volatile while xor xor_eq "
    "coreLength op pipe tileLength tiling tilingData totalLength workspace";

// On every chip.
bool has_add(ge::DataType dtype) {
  return dtype == ge::DT_FLOAT || dtype == ge::DT_FLOAT16 || dtype == ge::DT_INT32 || dtype == ge::DT_INT16;
}

std::string float_literal(float value, bool as_json) {
  if (!std::isfinite(value))
    return as_json ? fmt::format("\"{}\"", value) : std::isnan(value) ? "NAN" : value < 0 ? "-INFINITY" : "INFINITY";
  const std::string text = fmt::to_string(value);
  return text + (text.find_first_of(".e") == std::string::npos ? ".0" : "") + (as_json ? "" : "f");
}

}  // namespace

StandIn::StandIn(const Prototype& prototype) : op(prototype) {
  for (const host::Parameter& input : op.inputs) {
    if (input.presence != host::Presence::kOptional) sources.push_back(&input);
  }
  for (const host::Parameter& output : op.outputs) {
    const auto is_like = [&](size_t index) {
      return index < sources.size() && sources[index]->dtypes == output.dtypes;
    };
    const bool adds = formulas.empty() && is_like(0) && is_like(1) && std::ranges::all_of(output.dtypes, has_add);
    formulas.push_back(adds ? Formula::kSum : is_like(0) ? Formula::kCopy : Formula::kZero);
    read_count = std::max<size_t>(read_count, adds ? 2 : is_like(0) ? 1 : 0);
  }
}

std::string StandIn::describe() const {
  std::vector<std::string> parts;
  parts.reserve(formulas.size());
  for (size_t i = 0; i < formulas.size(); ++i) {
    parts.push_back(op.outputs[i].name + " = " + (formulas[i] == Formula::kZero ? "0" : sources[0]->name) +
                    (formulas[i] == Formula::kSum ? " + " + sources[1]->name : ""));
  }
  return parts.empty() ? "nothing, as there is no output" : list_or_none(parts);
}

std::string length_field(const host::Parameter& parameter, bool is_output) {
  return fmt::format("{}{}Elements", parameter.name, is_output ? "Out" : "In");
}

std::string cpp_name(const std::string& name) {
  return std::ranges::count(split(kTakenNames, ' '), name) == 0 ? name : name + "_";
}

std::string literal_of(const host::AttrValue& value, bool as_json) {
  using enum host::AttrType;
  if (value.type == kString) {
    const std::string text = value.texts.empty() ? "" : value.texts[0];
    return as_json ? Json(text).dump() : project::string_literal(text);
  }
  const auto enclose = [&](const auto& items) {
    return fmt::format("{}{}{}", as_json ? '[' : '{', fmt::join(items, ", "), as_json ? ']' : '}');
  };
  const bool is_truth = value.type == kBool || value.type == kListBool;
  auto items =
      mapped(value.ints, [&](int64_t each) { return is_truth ? fmt::to_string(each != 0) : fmt::to_string(each); });
  for (const float number : value.floats) items.push_back(float_literal(number, as_json));
  for (const std::vector<int64_t>& list : value.lists) items.push_back(enclose(list));
  if (value.type >= kListInt) return enclose(items);
  return !items.empty() ? items[0] : value.type == kBool ? "false" : "0";
}

}  // namespace belay::scaffold
