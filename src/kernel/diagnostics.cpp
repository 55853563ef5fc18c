// printf, DumpTensor and assertions.
#include <fmt/printf.h>

#include <cstdio>
#include <span>

#include "belay/abi/build_switches.h"
#include "kernel/vector/vector_unit.h"

namespace belay::kernel {
namespace {

using Kind = PrintArgument::Kind;

// The chip's printf goes by each argument's own type, so a length modifier that disagrees with it does no harm.
std::string format_one(const std::string& flags, char conversion, const PrintArgument& argument) {
  const auto as_signed =
      argument.kind == Kind::kReal ? static_cast<int64_t>(argument.real) : static_cast<int64_t>(argument.bits);
  const uint64_t width_mask =
      argument.bytes >= sizeof(uint64_t) ? ~uint64_t{0} : (uint64_t{1} << 8 * argument.bytes) - 1;
  const std::string spec = flags + conversion;
  const auto is_one_of = [&](std::string_view letters) { return letters.find(conversion) != std::string_view::npos; };
  if (is_one_of("di"))
    return argument.kind == Kind::kUnsigned ? fmt::sprintf(flags + 'u', argument.bits) : fmt::sprintf(spec, as_signed);
  if (is_one_of("uxXo")) return fmt::sprintf(spec, static_cast<uint64_t>(as_signed) & width_mask);
  if (is_one_of("fFeEgG")) return fmt::sprintf(spec, argument.real);
  if (conversion == 'c') return fmt::sprintf(spec, static_cast<char>(as_signed));
  if (conversion == 's' && argument.kind == Kind::kPointer && argument.bits != 0)
    return fmt::sprintf(spec, reinterpret_cast<const char*>(argument.bits));
  return fmt::format("{:#x}", argument.bits);
}

std::string format_all(std::string_view format, std::span<const PrintArgument> arguments) {
  std::string text;
  for (size_t percent = 0; (percent = format.find('%')) != std::string_view::npos;) {
    const size_t flags_end = format.find_first_not_of("-+ #.0123456789", percent + 1);
    const size_t conversion = format.find_first_not_of("hlzjtL", flags_end);
    if (conversion == std::string_view::npos || (format[conversion] != '%' && arguments.empty())) break;
    text += format.substr(0, percent);
    if (format[conversion] == '%') {
      text += '%';
    } else {
      text +=
          format_one(std::string(format.substr(percent, flags_end - percent)), format[conversion], arguments.front());
      arguments = arguments.subspan(1);
    }
    format.remove_prefix(conversion + 1);
  }
  return text += format;
}

// The chip drops a longer print.
void check_printed_bytes(Core& core, const Call& call, uint64_t bytes) {
  constexpr uint64_t kMaxPrintedBytes = 30 << 10;
  if (bytes <= kMaxPrintedBytes) return;
  core.report(call, rule::kBeyondCann, Severity::kWarning,
              "{} is given {} bytes, and the chip prints nothing for more than {}", call.api, bytes, kMaxPrintedBytes);
}

// Scripts look for the chip's words.
std::string_view position_of(Space space) {
  return space == Space::kBiasTable ? "BIAS" : space == Space::kFixpipeBuffer ? "FIXBUF" : isa::name_of(space);
}

void check_dumped_place(Core& core, const Call& call, const View& tensor) {
  const Space space = tensor.space;
  const bool is_table = space == Space::kBiasTable || space == Space::kFixpipeBuffer;
  if (space == Space::kL0A || space == Space::kL0B || (is_table && !core.has(arch::kExtendedCalls))) {
    core.report(call, rule::kBeyondCann, Severity::kWarning, "the chip's {} cannot print a tensor in {}", call.api,
                isa::name_of(space));
  } else if (space == Space::kUnified && tensor.address % arch::kBlockBytes != 0) {
    core.report(call, rule::kUbMisaligned, Severity::kWarning,
                "{} starts at UB offset {}, which is not a multiple of 32", call.api, tensor.address);
  }
}

}  // namespace

bool has_debug_calls() {
  const Core* core = Core::current_or_null();
  return core == nullptr || (core->chip.launch.switches & kNoDebugCalls) == 0;
}

int print(const char* format, const PrintArgument* arguments, uint32_t count) {
  if (!has_debug_calls()) return 0;
  std::string text = format_all(format, {arguments, count});
  const auto length = static_cast<int>(text.size());
  // Host code that includes the kernel headers finds this printf before the C library's.
  if (Core* core = Core::current_or_null()) {
    core->turn.print(std::move(text));
  } else {
    std::fputs(text.c_str(), stdout);
  }
  return length;
}

void dump(const Call& call, const View& tensor, uint32_t label, uint64_t count, uint32_t row_elements, uint64_t shown) {
  Core& core = Core::current();
  const bool is_global = tensor.space == Space::kGlobal;
  if (!has_debug_calls() || core.skips_copy(tensor.space, Space::kScalar)) return;
  check_dumped_place(core, call, tensor);
  count = core.within(call, "dumpSize", static_cast<int64_t>(count), (1U << 24) - 1);
  const DataType type = part_type(tensor.type);
  const uint64_t values = part_count(tensor.type, count);
  std::vector<uint8_t> bytes(size_bytes(type, values));
  check_printed_bytes(core, call, bytes.size());
  if (count != 0) peek(call, tensor, bytes.data(), bytes.size());

  const isa::Operand placed = core.operand(tensor, {});
  std::string text = fmt::format("DumpTensor: desc={}, addr={:x}, data_type={}, position={}, dump_size={}\n[", label,
                                 is_global ? placed.address - placed.buffer.begin : placed.address,
                                 name_of(tensor.type), position_of(tensor.space), count);
  const uint64_t places = shown == 0 ? values : part_count(tensor.type, std::min<uint64_t>(shown, 1U << 24));
  for (uint64_t i = 0; i < places; ++i) {
    if (i != 0) text += row_elements != 0 && i % row_elements == 0 ? "],\n[" : ", ";
    text += i < values ? format_value(type, load_value(type, bytes.data(), i)) : "-";
  }
  core.turn.print(text + "]\n");
}

void dump_register(const Call& /*call*/, const uint8_t* bytes, DataType type, uint32_t label, uint64_t count) {
  Core& core = Core::current();
  if (!has_debug_calls() || core.skips_vector_work()) return;
  count = std::min<uint64_t>(count, reg::kRegisterBytes / size_bytes(type));
  std::vector<std::string> values(count);
  for (uint64_t i = 0; i < count; ++i) values[i] = format_value(type, load_value(type, bytes, i));
  core.turn.print(fmt::format("DumpTensor: desc={}, data_type={}, position=REG, dump_size={}\n[{}]\n", label,
                              name_of(type), count, fmt::join(values, ", ")));
}

void fail_assertion(const Call& call, const char* expression, const char* format, const PrintArgument* arguments,
                    uint32_t count) {
  Core& core = Core::current();
  std::string detail = format_all(format, {arguments, count});
  while (detail.ends_with('\n')) detail.pop_back();
  core.fail(call, rule::kKernelAssert, "{}({}) {}{}{}", call.api, expression,
            *expression == '\0' ? "is reached" : "fails", detail.empty() ? "" : ": ", detail);
}

bool checks_assertions() {
  const Core* core = Core::current_or_null();
  return core != nullptr && core->chip.launch.checks != check::Level::kOff;
}

void warn_of_assertion(const char* api, SourceLocation where, const char* expression) {
  Core::current().explain(where, rule::kKernelAssert, Severity::kWarning, [&](Finding& finding) {
    finding.message = fmt::format("{}({}) fails; the chip leaves it out, and goes on", api, expression);
    finding.hint = "have the tiling function refuse this case, or make the kernel handle it";
  });
}

void unsupported(const Call& call, const char* reason) {
  Core::current().fail(call, rule::kUnsupportedApi, "Belay does not support this use of {}: {}", call.api, reason);
}

void refuse_parameter(const Call& call, const char* parameter) {
  unsupported(call, fmt::format("{} must keep its default value", parameter).c_str());
}

}  // namespace belay::kernel
