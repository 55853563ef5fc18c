#include "kernel/cube/limits.h"

#include <bit>

namespace belay::kernel {
namespace {

using enum DataType;
using limit::kMay, limit::kNo, limit::kYes;

struct ProductTypes {
  DataType a;
  DataType b;
  DataType sums;
  arch::PerArch<Standing> chips;
};

// Of the rows for two factors, the first has their usual sums.
// clang-format off
constexpr ProductTypes kProducts[] = {
    {kFloat16,  kFloat16,  kFloat32, {kYes, kYes, kYes, kYes, kYes}},
    {kFloat16,  kFloat16,  kFloat16, {kYes, kYes, kNo,  kNo,  kNo}},
    {kBfloat16, kBfloat16, kFloat32, {kNo,  kNo,  kYes, kYes, kYes}},
    {kFloat32,  kFloat32,  kFloat32, {kNo,  kNo,  kYes, kYes, kYes}},
    {kInt8,     kInt8,     kInt32,   {kYes, kYes, kYes, kYes, kYes}},
    {kInt4,     kInt4,     kInt32,   {kMay, kYes, kYes, kYes, kNo}},
    {kUint8,    kInt8,     kInt32,   {kYes, kYes, kNo,  kMay, kNo}},
    {kUint8,    kUint8,    kInt32,   {kMay, kYes, kNo,  kMay, kNo}},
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
    if (row.a == a && row.b == b && row.chips[core.soc().arch()] != kNo && (chosen == nullptr || row.sums == wanted))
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

}  // namespace belay::kernel
