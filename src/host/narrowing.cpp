// Values that a tiling function loses: in a field too narrow for them, or in signed arithmetic.
#include <algorithm>
#include <cmath>

#include "base/data_type.h"
#include "belay/abi/host/field_value.h"
#include "host/trace.h"

namespace belay::host {
namespace {

// Below this, the low half of an element count may well equal a tail length by design.
constexpr int64_t kLeastTellingRemainder = 1 << 24;
// A share of the count, rounded by less than this, equals its low half at a few sizes, which a sweep would come upon.
constexpr double kShareRoundingElements = 8192;
// Addresses left on the stack are at least this, and sizes that come from small tensors are not.
constexpr long double kLeastGarbage = 0x1p44L;

void report_once(Trace& trace, SourceLocation where, Severity severity, std::string message, std::string hint) {
  if (!trace.narrowed_lines.emplace(where.file, where.line).second) return;
  Finding finding = Finding::at(where, rule::kTilingNarrowing, severity, std::move(message));
  finding.hint = std::move(hint);
  trace.on_finding(std::move(finding));
}

// A plain struct's field comes as the author wrote it, with no struct's name.
std::string target_of(const Setting& setting) {
  return fmt::format("{}{}", *setting.struct_name == '\0' ? "" : "set_", setting.field_name);
}

const char* hint_for(const Trace& trace, const Setting& setting) {
  if (setting.given < 0 && is_unsigned(setting.field_type))
    return "find why the value is negative, or make the field signed";
  if (setting.given >= kLeastGarbage && trace.huge_element_counts.empty())
    return "no tensor is nearly this large; look for a variable that is never set, or an unsigned difference below 0";
  return "widen the field and the kernel's copies of it, or return GRAPH_FAILED for such a shape";
}

void check_wrapped_count(Trace& trace, const Setting& setting) {
  for (const uint64_t count : trace.huge_element_counts) {
    const int64_t low_half =
        setting.given < 0 ? int64_t{static_cast<int32_t>(count)} : int64_t{static_cast<uint32_t>(count)};
    // The least int32_t is a usual padding value.
    if (std::abs(low_half) < kLeastTellingRemainder || setting.given != low_half || low_half == INT32_MIN) continue;
    const long double shares = std::round(count / setting.given);
    if (low_half > 0 && std::fabs(count / shares - setting.given) < kShareRoundingElements) continue;
    report_once(trace, setting.where, Severity::kError,
                fmt::format("{} is given {}, which is a tensor's {} elements cut to 32 bits", target_of(setting),
                            low_half, count),
                "keep sizes in 64 bits from GetShapeSize to the field, or return GRAPH_FAILED for such a shape");
  }
}

// What GCC and Clang hand to their overflow handlers.
struct OverflowSite {
  struct Type {
    uint16_t kind;
    uint16_t twice_log2_bits;  // plus 1 if it is signed
  };

  const char* file;
  uint32_t line;
  uint32_t column;
  const Type* type;
};

}  // namespace

void note_setting(const Setting& setting) {
  Trace* trace = active_trace();
  if (trace == nullptr) return;
  if (std::ranges::count(kCubeStructs, setting.struct_name) != 0) {
    std::erase_if(trace->cube_edits, [&](const CubeEdit& edit) { return edit.field == setting.field_name; });
    trace->cube_edits.push_back({setting.field_name, Place::of(setting.where)});
  }

  if (!trace->huge_element_counts.empty()) trace->field_places[setting.field_name] = Place::of(setting.where);
  const DataType type = setting.field_type;
  if (is_floating(type) || type == DataType::kBool || setting.is_all_ones) return;
  // No size is that large. It is a negative number that passed through an unsigned type, and the field gets it back.
  if (type == DataType::kInt64 && setting.given >= 0x1p64L - 0x1p31L && setting.given < 0x1p64L) return;
  const long double whole = std::trunc(setting.given);
  if (std::isnan(whole) || as_stored(type, whole) != whole) {
    report_once(*trace, setting.where, Severity::kError,
                fmt::format("{} is given {}, and the field is {}_t, which holds {} to {}", target_of(setting),
                            format_value(std::fabs(whole) < 0x1p64L && whole > 0 ? DataType::kUint64
                                         : std::fabs(whole) <= 0x1p63L           ? DataType::kInt64
                                                                                 : DataType::kFloat64,
                                         whole),
                            name_of(type), format_value(type, as_stored(type, -0x1p70L)),
                            format_value(type, as_stored(type, 0x1p70L))),
                hint_for(*trace, setting));
  } else if (whole != setting.given) {
    report_once(*trace, setting.where, Severity::kWarning,
                fmt::format("{} is given {}, and the field is {}_t, which drops the fraction", target_of(setting),
                            static_cast<double>(setting.given), name_of(type)),
                "make the field a float, or round the value first");
  } else {
    check_wrapped_count(*trace, setting);
  }
}

void note_short_array(const char* field_name, size_t field_count, size_t given_count, void* rest, size_t rest_bytes,
                      SourceLocation where) {
  Finding finding = Finding::at(where, rule::kTilingResultInvalid, Severity::kWarning,
                                fmt::format("set_{} reads all {} elements of the field from an array of {}", field_name,
                                            field_count, given_count));
  finding.hint =
      fmt::format("declare the array with {} elements, and give a value to each that the kernel uses", field_count);
  if (Trace* trace = active_trace()) {
    auto* bytes = static_cast<uint8_t*>(rest);
    for (size_t i = 0; i < rest_bytes; ++i)
      bytes[i] = trace->unset_word >> 8 * (reinterpret_cast<uintptr_t>(&bytes[i]) % sizeof(trace->unset_word));
    trace->short_arrays[field_name] = {given_count, finding};
  }
  report(std::move(finding));
}

// The handlers that toolchain/libraries.cpp compiles into a host library call this.
[[gnu::visibility("default")]] void note_overflow(const void* raw_site, char operation, uintptr_t left,
                                                  uintptr_t right) {
  Trace* trace = active_trace();
  const auto& site = *static_cast<const OverflowSite*>(raw_site);
  const int bits = 1 << (site.type->twice_log2_bits / 2);
  if (trace == nullptr || bits > 64) return;
  const auto value = [&](uintptr_t raw) { return static_cast<int64_t>(raw << (64 - bits)) >> (64 - bits); };
  report_once(*trace, {site.file, static_cast<int>(site.line)}, Severity::kError,
              fmt::format("{} {} {} overflows int{}_t", value(left), operation, value(right), bits),
              bits < 64 ? "do the arithmetic in int64_t" : "return GRAPH_FAILED for such a shape");
}

}  // namespace belay::host
