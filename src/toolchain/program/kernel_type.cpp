#include "toolchain/program/kernel_type.h"

#include <algorithm>
#include <map>
#include <set>

namespace belay::toolchain {
namespace {

using isa::KernelType;
using Definitions = std::multimap<std::string_view, TokenSpan>;

// In the order of isa::KernelType.
constexpr std::string_view kTypeNames[] = {
    "KERNEL_TYPE_AIV_ONLY",    "KERNEL_TYPE_AIC_ONLY",       "KERNEL_TYPE_MIX_AIV_1_0", "KERNEL_TYPE_MIX_AIC_1_0",
    "KERNEL_TYPE_MIX_AIC_1_1", "KERNEL_TYPE_MIX_AIC_1_2",    "KERNEL_TYPE_AICORE",      "KERNEL_TYPE_VECTORCORE",
    "KERNEL_TYPE_MIX_AICORE",  "KERNEL_TYPE_MIX_VECTOR_CORE"};
constexpr std::string_view kVectorNames[] = {"VECIN", "VECOUT", "VECCALC", "LCM", "UB"};

// The name that a declaration brings in. For a member defined outside its class, that is the class.
std::string_view declared_name(TokenSpan tokens) {
  std::string_view name;
  int depth = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    depth += text == "<" ? 1 : text == ">" ? -1 : 0;
    if (text == "(" && (depth > 0 || i == 0 || tokens[i - 1].text.starts_with("__"))) {
      i = closing_bracket(tokens, i);
    } else if (spells(tokens, i, "::")) {
      i += 2;
    } else if (depth == 0 && project::is_identifier(text)) {
      if (text != "final" && !text.starts_with("__")) name = text;
    } else if (depth == 0 && text.find_first_of("(={;:") == 0) {
      break;
    }
  }
  return name;
}

// Those at namespace scope.
Definitions find_definitions(TokenSpan tokens) {
  Definitions definitions;
  size_t first = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view text = tokens[i].text;
    if (text == "(") i = closing_bracket(tokens, i);
    if (text != "{" && text != "}" && text != ";") continue;
    const TokenSpan heading = tokens.subspan(first, i - first);
    const bool opens_scope =
        project::has_word(heading, "namespace") || (!heading.empty() && heading.back().text.starts_with('"'));
    if (text == "{" && !opens_scope) i = std::min(closing_bracket(tokens, i), tokens.size() - 1);
    if (!opens_scope) definitions.emplace(declared_name(heading), tokens.subspan(first, i + 1 - first));
    first = i + 1;
  }
  return definitions;
}

Result<std::optional<KernelType>> qualified_type(const ProgramKernel& kernel) {
  for (size_t i = 0; i < kernel.heading.size(); ++i) {
    const std::string_view text = kernel.heading[i].text;
    if (text == "__vector__") return {KernelType::kVectorOnly};
    if (text == "__cube__") return {KernelType::kCubeOnly};
    if (text != "__mix__") continue;
    if (spells(kernel.heading, i + 1, "(0,1)")) return {KernelType::kMixVector};
    if (spells(kernel.heading, i + 1, "(1,0)")) return {KernelType::kMixCube};
    if (spells(kernel.heading, i + 1, "(1,1)")) return {KernelType::kMix1To1};
    if (spells(kernel.heading, i + 1, "(1,2)")) return {KernelType::kMix1To2};
    return error("the __mix__ of {} must be written (1, 0), (0, 1), (1, 1) or (1, 2)", kernel.name);
  }
  return {};
}

void add_uses(const ProgramKernel& kernel, const Definitions& definitions, kernel::Declarations& found) {
  using kernel::Use;
  std::set<std::string_view> seen{kernel.name};
  std::vector<TokenSpan> reached{kernel.body};
  for (size_t next = 0; next < reached.size(); ++next) {
    const TokenSpan tokens = reached[next];
    for (size_t i = 0; i < tokens.size(); ++i) {
      const std::string_view name = tokens[i].text;
      if (!project::is_identifier(name)) continue;
      if (name == "Matmul" && spells(tokens, i + 1, "<") && !definitions.contains(name))
        found.uses.insert(kernel.is_cube_only ? Use::kCube : Use::kMatmulClient);
      // A TBuf lies in UB unless it says otherwise.
      if (name == "TBuf" && spells(tokens, i + 1, "<>")) found.uses.insert(Use::kVector);
      if (!seen.insert(name).second) continue;
      if (const auto* type = std::ranges::find(kTypeNames, name); type != std::end(kTypeNames) && !found.default_type)
        found.default_type = static_cast<KernelType>(type - kTypeNames);
      if (project::is_cube_name(name)) found.uses.insert(Use::kCube);
      if (std::ranges::count(kVectorNames, name) != 0) found.uses.insert(Use::kVector);
      for (auto [each, end] = definitions.equal_range(name); each != end; ++each) reached.push_back(each->second);
    }
  }
}

}  // namespace

bool may_hide_cube(const ProgramSource& source, std::span<const kernel::Declarations> declared) {
  for (size_t i = 0; i < declared.size() && i < source.kernels().size(); ++i) {
    if (declared[i].default_type || !project::has_word(source.kernels()[i].heading, "template")) continue;
    return std::ranges::any_of(source.authors_tokens(), project::is_cube_name, &Token::text);
  }
  return false;
}

Result<std::vector<kernel::Declarations>> declarations_in(const ProgramSource& source,
                                                          std::vector<kernel::Declarations> other_side) {
  const Definitions definitions = find_definitions(source.authors_tokens());
  other_side.resize(source.kernels().size());
  for (size_t i = 0; i < other_side.size(); ++i) {
    if (!other_side[i].default_type) other_side[i].default_type = BELAY_TRY(qualified_type(source.kernels()[i]));
    if (!other_side[i].default_type) add_uses(source.kernels()[i], definitions, other_side[i]);
  }
  return other_side;
}

}  // namespace belay::toolchain
