#include "kernel/cube/limits.h"

#include <bit>

namespace belay::kernel {
namespace {

using enum DataType;
using isa::set_of;
using limit::kMay, limit::kNo, limit::kYes;

struct ProductTypes {
  isa::TypeSet a;
  isa::TypeSet b;
  DataType sums;
  arch::PerArch<Standing> chips;
};

constexpr isa::TypeSet kScalable8 = set_of(kFloat8E4M3, kFloat8E5M2);

// Of the rows for two factors, the first has their usual sums.
// clang-format off
constexpr ProductTypes kProducts[] = {
    {set_of(kFloat16),  set_of(kFloat16),  kFloat32, {kYes, kYes, kYes, kYes, kYes}},
    {set_of(kFloat16),  set_of(kFloat16),  kFloat16, {kYes, kYes, kNo,  kNo,  kNo}},
    {set_of(kBfloat16), set_of(kBfloat16), kFloat32, {kNo,  kNo,  kYes, kYes, kYes}},
    {set_of(kFloat32),  set_of(kFloat32),  kFloat32, {kNo,  kNo,  kYes, kYes, kYes}},
    {set_of(kInt8),     set_of(kInt8),     kInt32,   {kYes, kYes, kYes, kYes, kYes}},
    {set_of(kInt4),     set_of(kInt4),     kInt32,   {kMay, kYes, kYes, kYes, kNo}},
    {set_of(kUint8),    set_of(kInt8),     kInt32,   {kYes, kYes, kNo,  kMay, kNo}},
    {set_of(kUint8),    set_of(kUint8),    kInt32,   {kMay, kYes, kNo,  kMay, kNo}},
    {kScalable8,        kScalable8,        kFloat32, {kNo,  kNo,  kNo,  kNo,  kYes}},
    {set_of(kHifloat8), set_of(kHifloat8), kFloat32, {kNo,  kNo,  kNo,  kNo,  kYes}},
    {isa::kFloats4,     isa::kFloats4,     kFloat32, {kNo,  kNo,  kNo,  kNo,  kYes}},
};
// clang-format on

bool has_width(isa::TypeSet types, uint32_t bits) {
  for (; types != 0; types &= types - 1) {
    if (size_bits(static_cast<DataType>(std::countr_zero(types))) == bits) return true;
  }
  return false;
}

std::string demand_of(const Limit& limit) {
  if (limit.unit != 1) return fmt::format("a multiple of {}", limit.unit);
  if (limit.least == limit.most) return fmt::format("{}", limit.least);
  return limit.most == limit::kAny ? fmt::format("at least {}", limit.least) : fmt::format("at most {}", limit.most);
}

}  // namespace

void require_in(Core& core, const Call& call, const char* operand, const View& view, isa::Space space) {
  if (view.space == space || view.space == isa::Space::kNone) return;  // the checker names a tensor without a buffer
  core.fail(call, rule::kParamRange, "{} of {} is in {}, and must be in {}", operand, call.api,
            isa::name_of(view.space), isa::name_of(space));
}

void require_form(Core& core, const Call& call, const Form& form) {
  const Standing standing = form.chips[core.soc().arch()];
  if (standing == kNo) core.fail(call, rule::kUnsupportedApi, "{} has no {}", core.soc().name, form.name);
  if (standing == kMay) core.warn_undocumented({form.name, call.where});
}

void require_moved_type(Core& core, const Call& call, const MovedTypes& types, DataType type) {
  const isa::TypeSet listed = types.listed[core.soc().arch()];
  if ((listed & isa::set_of(type)) != 0) return;
  const std::string reason = isa::why_not_in(listed, type).value();
  if (!has_width(listed, size_bits(type)))
    core.fail(call, rule::kUnsupportedDtype, "{} has no {}{} {}", core.soc().name, call.api, types.path, reason);
  core.report(call, rule::kBeyondCann, Severity::kWarning, "on {}, CANN documents no {}{} {}", core.soc().name,
              call.api, types.path, reason);
}

void hold_to(Core& core, const Call& call, const Limit& limit, uint64_t value) {
  if (value >= limit.least && value <= limit.most && value % limit.unit == 0) return;
  core.report(call, rule::kParamRange, limit.severity, "{} of {} is {}, and must be {}{}", limit.parameter, call.api,
              value, demand_of(limit), limit.condition);
}

void warn_ignored(Core& core, const Call& call, const char* parameter, const char* condition) {
  core.report(call, rule::kParamRange, Severity::kWarning, "{} of {} has no effect {}", parameter, call.api, condition);
}

void report_own_overlap(Core& core, const Call& call, Severity severity, std::string_view cause) {
  core.report(call, rule::kParamRange, severity, "{} writes some bytes twice, and the chip may keep either value: {}",
              call.api, cause);
}

DataType accumulator_of(Core& core, const Call& call, DataType a, DataType b, DataType wanted) {
  const ProductTypes* chosen = nullptr;
  for (const ProductTypes& row : kProducts) {
    if ((row.a & set_of(a)) != 0 && (row.b & set_of(b)) != 0 && row.chips[core.soc().arch()] != kNo &&
        (chosen == nullptr || row.sums == wanted))
      chosen = &row;
  }
  if (chosen == nullptr) {
    core.fail(call, rule::kUnsupportedDtype, "{} has no {} of {} and {}", core.soc().name, call.api, name_of(a),
              name_of(b));
  }
  if (chosen->chips[core.soc().arch()] == kMay) {
    core.report(call, rule::kBeyondCann, Severity::kWarning, "CANN documents no {} of {} and {} for {}", call.api,
                name_of(a), name_of(b), core.soc().name);
  }
  return chosen->sums;
}

void require_scaling(Core& core, const Call& call, DataType factors, bool has_scales) {
  const bool needs_scales = (isa::kFloats4 & set_of(factors)) != 0;
  if (has_scales == needs_scales || (kScalable8 & set_of(factors)) != 0) return;
  core.fail(call, rule::kUnsupportedDtype, "{} has no {} of {} {} scales", core.soc().name, call.api, name_of(factors),
            has_scales ? "with" : "without");
}

}  // namespace belay::kernel
