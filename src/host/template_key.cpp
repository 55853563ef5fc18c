#include "belay/abi/host/template_key.h"

#include <fmt/format.h>

#include "base/result.h"
#include "host/registry.h"
#include "host/trace.h"

namespace belay::template_key {
namespace {

Result<uint64_t> key_of(const Parameters& declared, const Selections& selections,
                        std::initializer_list<Number> arguments, bool is_borrowed) {
  if (arguments.size() != declared.size())
    return error("is given {} template arguments, and ASCENDC_TPL_ARGS_DECL has {}", arguments.size(), declared.size());
  uint64_t key = 0;
  uint32_t used_bits = 0;
  std::vector<std::string> settings;
  const Number* argument = arguments.begin();
  for (const Parameter& parameter : declared) {
    const uint64_t value = (argument++)->value;
    const uint64_t code = is_borrowed && parameter.kind == Kind::kValue ? value : parameter.code_of(value);
    if (code == kNone)
      return error("is given {} for {}, which ASCENDC_TPL_ARGS_DECL does not list", value, parameter.name);
    if (used_bits + parameter.bits > 64 || (parameter.bits < 64 && code >> parameter.bits != 0))
      return error("has no room for {} = {}, in {} bits from bit {}", parameter.name, value, parameter.bits, used_bits);
    key |= code << used_bits;
    used_bits += parameter.bits;
    settings.push_back(fmt::format("{} = {}", parameter.name, value));
  }
  if (!is_borrowed && selection_of(declared, selections, key) == nullptr)
    return error("is given {}, and no ASCENDC_TPL_ARGS_SEL allows that", fmt::join(settings, ", "));
  return key;
}

// CANN builds a binary for each selection. Of those for this key, the one whose determinism is as wanted goes first.
host::TemplateSelection select(const Parameters& declared, const Selections& selections, uint64_t key,
                               bool wants_determinism) {
  std::optional<host::TemplateSelection> first;
  for (const Parameters& selection : selections) {
    if (!allows(declared, selection, key)) continue;
    host::TemplateSelection selected;
    for (const Parameter& setting : selection) {
      if (setting.kind == Kind::kTilingStruct) selected.tiling_struct = setting.name;
      if (setting.kind == Kind::kDeterministic)
        selected.is_deterministic = setting.code_of(1) != kNone && (wants_determinism || setting.code_of(0) == kNone);
    }
    if (selected.is_deterministic == wants_determinism) return selected;
    if (!first) first = selected;
  }
  return first.value_or(host::TemplateSelection{});
}

}  // namespace

uint64_t encode(const char* owner, const Parameters& declared, const Selections& selections,
                std::initializer_list<Number> arguments, SourceLocation where) {
  host::Trace* trace = host::active_trace();
  // An operator may call the tiling code of another. The lists of its own kernel then judge the key, at the launch.
  const bool is_borrowed = trace != nullptr && trace->op_type != owner && host::find_implementation(owner) != nullptr;
  const Result<uint64_t> key = key_of(declared, selections, arguments, is_borrowed);
  if (key && trace != nullptr) trace->selections[*key] = select(declared, selections, *key, trace->wants_determinism);
  if (key) return *key;
  host::report(
      Finding::at(where, rule::kTilingKeyUnhandled, Severity::kError, "the tiling key " + key.failure().message));
  return kNone;
}

}  // namespace belay::template_key
