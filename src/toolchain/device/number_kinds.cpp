#include "toolchain/device/number_kinds.h"

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.h"

namespace belay::toolchain::device {
namespace {

using enum NumberKind;

struct NamedType {
  std::string_view name;
  NumberType type;
};

// clang-format off
constexpr NamedType kNumberTypes[] = {
    {"bool", {kUnsigned, 1}}, {"_Bool", {kUnsigned, 1}}, {"size_t", {kUnsigned, 8}}, {"uintptr_t", {kUnsigned, 8}},
    {"uint8_t", {kUnsigned, 1}}, {"uint16_t", {kUnsigned, 2}}, {"uint32_t", {kUnsigned, 4}}, {"uint64_t", {kUnsigned, 8}},
    {"unsigned char", {kUnsigned, 1}}, {"unsigned short", {kUnsigned, 2}}, {"short unsigned int", {kUnsigned, 2}},
    {"unsigned", {kUnsigned, 4}}, {"unsigned int", {kUnsigned, 4}},
    {"unsigned long", {kUnsigned, 8}}, {"long unsigned int", {kUnsigned, 8}},
    {"unsigned long long", {kUnsigned, 8}}, {"long long unsigned int", {kUnsigned, 8}},
    {"int8_t", {kOther, 1}}, {"int16_t", {kOther, 2}}, {"int32_t", {kOther, 4}}, {"int64_t", {kOther, 8}},
    {"char", {kOther, 1}}, {"signed char", {kOther, 1}}, {"short int", {kOther, 2}}, {"int", {kOther, 4}},
    {"long int", {kOther, 8}}, {"long long int", {kOther, 8}},
    {"struct half", {kOther, 2}}, {"struct float16_t", {kOther, 2}}, {"struct bfloat16_t", {kOther, 2}},
    {"struct Float16", {kOther, 2}},
    {"float", {kFloat, 4}}, {"float32_t", {kFloat, 4}}, {"double", {kDouble, 8}}, {"long double", {kDouble, 16}}};
// clang-format on

std::string_view unqualified(std::string_view type) {
  for (const std::string_view word : {"static ", "const ", "volatile "}) {
    if (type.starts_with(word)) type.remove_prefix(word.size());
  }
  return type;
}

}  // namespace

NumberType number_type(std::string_view name) {
  const auto* found = std::ranges::find(kNumberTypes, unqualified(name), &NamedType::name);
  if (found != std::end(kNumberTypes)) return found->type;
  return {project::is_identifier(unqualified(name)) ? kUnknown : kOther};
}

NumberKinds::NumberKinds(const Function& function, AuthorsText& text) {
  std::map<std::string_view, NumberKind> aliases;
  const auto kind_of_type = [&](std::string_view type) {
    const auto [known, is_new] = aliases.try_emplace(type, number_type(type).kind);
    if (is_new && known->second == kUnknown) {
      const NumberType aliased = number_type(text.aliased_type(unqualified(type)));
      if (aliased.bytes != 0) known->second = aliased.kind;
    }
    return known->second;
  };
  const auto declare = [&](std::string_view operand) {
    if (kinds_.contains(operand)) return;
    std::set<NumberKind> declared;
    for (const Variable* variable : function.declarations_of(operand)) declared.insert(kind_of_type(variable->type));
    kinds_[operand] = declared.size() == 1 ? *declared.begin() : kUnknown;
  };

  std::vector<std::vector<std::string_view>> alike;
  for (const Statement& statement : function.statements) {
    if (const auto conversion = statement.conversion()) {
      declare(conversion->operand);
      kinds_[statement.target] = kind_of_type(conversion->type);
    }
    std::vector<std::string_view> operands = statement.operands();
    if (!operands.empty() && !statement.is_comparison()) operands.emplace_back(statement.target);
    std::erase_if(operands, is_constant);
    std::ranges::for_each(operands, declare);
    alike.push_back(std::move(operands));
  }
  for (bool has_grown = true; std::exchange(has_grown, false);) {
    for (const std::vector<std::string_view>& operands : alike) {
      std::set<NumberKind> known;
      for (const std::string_view operand : operands) known.insert(of(operand));
      if (known.size() != 2 || known.erase(kUnknown) == 0) continue;
      // Only a numbered version is one value. Any other name may stand for two variables.
      for (const std::string_view operand : operands) {
        const std::string_view version = operand.substr(operand.rfind('_') + 1);
        if (of(operand) != kUnknown || !is_constant(version) || function.declarations_of(operand).empty()) continue;
        kinds_[operand] = *known.begin();
        has_grown = true;
      }
    }
  }
}

NumberKind NumberKinds::of(std::string_view operand) const {
  const auto found = kinds_.find(operand);
  return found == kinds_.end() ? kUnknown : found->second;
}

}  // namespace belay::toolchain::device
