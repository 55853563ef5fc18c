// Device code has no writable static variables, and a small stack.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "base/text.h"
#include "toolchain/device/device_code.h"
#include "toolchain/device/number_kinds.h"

namespace belay::toolchain::device {
namespace {

constexpr uint64_t kMaxFrameBytes = 32768;
// A smaller variable may be in registers, or be a class of Belay's whose size in CANN is another.
constexpr uint64_t kLeastCountedBytes = 256;

// The variables that a statement names in memory: `count`, `table[i]`, `state.sum` and `&pipe` each name one.
std::vector<std::string_view> variables_in(const Statement& statement) {
  std::vector<std::string_view> operands = statement.callee().empty() ? statement.operands() : statement.arguments();
  operands.emplace_back(statement.target);
  // As in "MEM[(float *)&rows + 4B]".
  for (const std::string_view side : {std::string_view(statement.target), std::string_view(statement.value)}) {
    if (const size_t at = side.find(")&"); at != std::string_view::npos) operands.push_back(side.substr(at + 1));
  }
  std::vector<std::string_view> names;
  for (std::string_view operand : operands) {
    if (operand.starts_with('&')) operand.remove_prefix(1);
    const size_t end = std::min(operand.find_first_of("[]. "), operand.size());
    // GCC names its own temporaries such as `count.3_1` and `D.52`.
    const bool is_temporary = operand.substr(end).starts_with('.') && is_constant(operand.substr(end + 1));
    if (!is_temporary && project::is_identifier(operand.substr(0, end))) names.push_back(operand.substr(0, end));
  }
  return names;
}

class StaticCheck {
 public:
  explicit StaticCheck(DeviceCode& code) : code_(code) {}

  void check(const Function& function) {
    for (const Statement& statement : function.statements) {
      for (const std::string_view symbol : variables_in(statement)) {
        const bool is_local = !symbol.starts_with("_Z") && !function.declarations_of(symbol).empty();
        if (!is_local && code_.is_compiled(statement) && seen_.insert(symbol).second) check(symbol, statement.place);
      }
    }
  }

 private:
  void check(std::string_view symbol, Place use) {
    // The compiler's tables and guards.
    if (symbol.starts_with("_ZT") || symbol.starts_with("_ZG")) return;
    const std::string name = SourceName(symbol).name;
    const std::vector<Declaration> declarations = code_.text.static_variables(name);
    const auto any_mentions = [&](std::string_view part) {
      return std::ranges::any_of(declarations, [&](const Declaration& each) { return each.mentions(part); });
    };
    // A word with two underscores gives it a place on the device, as __gm__ and __BLOCK_LOCAL__ do.
    if (declarations.empty() || any_mentions("__") || any_mentions("_local") || any_mentions("constexpr")) return;
    Finding* finding = nullptr;
    if (!any_mentions("const")) {
      finding =
          code_.refuse(declarations[0].place,
                       fmt::format("device code cannot use {}, a global or static variable that is writable", name),
                       "make it constexpr, or a member of the kernel's class; __BLOCK_LOCAL__ gives each core its "
                       "own copy of a global variable");
    } else if (code_.soc.has(arch::kOnlyConstexprGlobals)) {
      finding = code_.refuse(declarations[0].place,
                             fmt::format("on this chip device code cannot read {}, because it is not constexpr", name),
                             "write constexpr in place of const");
    }
    if (finding != nullptr) finding->notes.push_back({"it is used here", std::string(use.file), use.line});
  }

  DeviceCode& code_;
  std::set<std::string_view> seen_;
};

struct Local {
  std::string_view name;
  uint64_t bytes = 0;
  Place place;
};

// Variables that are alive at the same time.
using Frame = std::vector<Local>;

uint64_t bytes_of(const Frame& frame) {
  return std::transform_reduce(frame.begin(), frame.end(), uint64_t{0}, std::plus(), std::mem_fn(&Local::bytes));
}

// The device compiler inlines nearly every call, so a function's frame holds its callees' variables too. Each count is
// a lower bound: a variable lives from its first use, and its end on any path ends it.
class FrameCheck {
 public:
  explicit FrameCheck(DeviceCode& code) : code_(code) {}

  const Frame& largest_frame(const Function& function) {
    const auto [known, is_new] = frames_.try_emplace(&function);
    if (!is_new) return known->second;
    std::map<std::string_view, Local> declared;
    Frame alive;
    Frame largest;
    for (const Statement& statement : function.statements) {
      if (statement.value.starts_with("{CLOBBER")) {
        std::erase_if(alive, [&](const Local& local) { return local.name == statement.target; });
      } else if (statement.callee() == ".DEFERRED_INIT") {
        const uint64_t bytes = parse_number<uint64_t>(statement.arguments()[0]).value_or(0);
        declared[statement.target] = {statement.target, is_register(function, statement.target) ? 0 : bytes,
                                      statement.place};
      } else {
        for (const std::string_view name : variables_in(statement)) {
          const Local local =
              declared.contains(name) ? declared[name] : Local{name, array_bytes(function, name), statement.place};
          if (local.bytes >= kLeastCountedBytes && std::ranges::count(alive, name, &Local::name) == 0)
            alive.push_back(local);
        }
        Frame frame = alive;
        if (const Function* callee = code_.authors_callee(statement); code_.contains(callee))
          std::ranges::copy(largest_frame(*callee), std::back_inserter(frame));
        if (bytes_of(frame) > bytes_of(largest)) largest = std::move(frame);
      }
    }
    return known->second = std::move(largest);
  }

 private:
  static bool is_register(const Function& function, std::string_view name) {
    return std::ranges::any_of(function.declarations_of(name), [](const Variable* variable) {
      return has_any(variable->type, {"RegTensor", "vector_"});
    });
  }

  // For an array that has an initialiser, and for every array before GCC 12. The compiler keeps a constant elsewhere.
  static uint64_t array_bytes(const Function& function, std::string_view name) {
    const std::vector<const Variable*> found = function.declarations_of(name);
    if (found.size() != 1 || found[0]->type.starts_with("static ") || found[0]->type.starts_with("const ")) return 0;
    return found[0]->elements * number_type(found[0]->type).bytes;
  }

  DeviceCode& code_;
  std::map<const Function*, Frame> frames_;
};

void check_frame(DeviceCode& code, Frame frame) {
  if (bytes_of(frame) <= kMaxFrameBytes) return;
  std::ranges::stable_sort(frame, std::greater(), &Local::bytes);
  const std::string together =
      frame.size() == 1 ? "" : fmt::format(", and {} with the other local variables", bytes_of(frame));
  Finding* finding = code.refuse(frame[0].place,
                                 fmt::format("{} takes {} bytes of the stack{}; the device compiler allows {}",
                                             frame[0].name, frame[0].bytes, together, kMaxFrameBytes),
                                 "keep the data in UB, in a TBuf, or work on a part of it at a time");
  for (size_t i = 1; finding != nullptr && i < frame.size(); ++i) {
    finding->notes.push_back({fmt::format("{} takes {} bytes", frame[i].name, frame[i].bytes),
                              std::string(frame[i].place.file), frame[i].place.line});
  }
}

}  // namespace

void check_variables(DeviceCode& code) {
  StaticCheck statics(code);
  FrameCheck frames(code);
  for (const Function* function : code.functions()) {
    statics.check(*function);
    check_frame(code, frames.largest_frame(*function));
  }
}

}  // namespace belay::toolchain::device
