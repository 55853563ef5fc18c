// The scalar unit has no double, and no cast between floating and unsigned values.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "toolchain/device/device_code.h"
#include "toolchain/device/number_kinds.h"

namespace belay::toolchain::device {
namespace {

using enum NumberKind;

class NumberCheck {
 public:
  NumberCheck(DeviceCode& code, const Function& function)
      : code_(code), kinds_(function, code.text), casts_unsigned_(code.runs_as_threads(function)) {
    for (const Statement& statement : function.statements) {
      note_library_values(statement);
      note_operands(statement);
    }
    for (const Statement& statement : function.statements) {
      if (code.is_compiled(statement)) check(statement);
    }
  }

 private:
  // Belay's headers, and printf, may take or give a double where CANN's have a float.
  void note_library_values(const Statement& statement) {
    const std::vector<std::string_view> operands = statement.operands();
    if (operands.size() == 1 && library_values_.contains(operands[0])) library_values_.insert(statement.target);
    if (statement.callee().empty() || statement.callee().starts_with('.') || code_.authors_callee(statement)) return;
    library_values_.insert(statement.target);
    for (const std::string_view argument : statement.arguments()) library_values_.insert(argument);
  }

  void note_operands(const Statement& statement) {
    // `-n` is what GCC makes of -1.0f * n. Both branches of ?: assign to a temporary.
    if (statement.value.starts_with('-')) operands_.insert(std::string_view(statement.value).substr(1));
    if (statement.target.starts_with("iftmp.")) operands_.insert(statement.target);
    const std::vector<std::string_view> operands = statement.operands();
    if (operands.size() < 2) return;
    operands_.insert(operands.begin(), operands.end());
    if (kinds_.of(operands[0]) == kFloat || kinds_.of(operands[1]) == kFloat) operations_.push_back(statement.place);
  }

  void check(const Statement& statement) {
    if (const auto conversion = statement.conversion()) {
      const NumberKind from = kinds_.of(conversion->operand);
      const NumberKind to = kinds_.of(statement.target);
      if ((from == kDouble && !library_values_.contains(conversion->operand)) ||
          (to == kDouble && !library_values_.contains(statement.target)))
        refuse_double(statement.place);
      if (from == kUnsigned && to == kFloat) check_to_floating(statement);
      if (from == kFloat && to == kUnsigned) check_to_unsigned(statement);
    } else if (statement.is_arithmetic() || statement.is_comparison()) {
      check_operation(statement);
    } else if (statement.callee().starts_with("_ZN5belay2fp7Float16")) {
      const SourceName callee(statement.callee());
      if (callee.name != "Float16" || is_constant(statement.arguments().back())) return;
      if (number_type(callee.parameters).kind == kUnsigned) check_to_floating(statement);
      if (number_type(callee.parameters).kind == kDouble) refuse_double(statement.place);
    }
  }

  // An operator may convert its operand, as in `sum / count`. A cast, an assignment and a call may not.
  void check_to_floating(const Statement& statement) {
    if (casts_unsigned_) return;
    const SourceStatement written = code_.text.statement_at(statement.place);
    const auto cast = written.cast();
    const bool is_temporary = statement.target.starts_with("iftmp.") || is_unnamed(statement.target);
    const bool is_operand = is_temporary && operands_.contains(statement.target);
    const bool is_cast = cast && !cast->has_floating_literal && number_type(cast->type).kind != kUnsigned &&
                         !(is_operand && std::ranges::count(operations_, statement.place) != 0);
    if (!is_cast && (is_operand || written.may_scale())) return;
    refuse(statement.place, "cast an unsigned or bool variable to a floating type",
           "go through a signed type, as in static_cast<float>(static_cast<int32_t>(n)); use int64_t if n may be 2^31 "
           "or more");
  }

  // `count *= 0.5f` has no cast.
  void check_to_unsigned(const Statement& statement) {
    const SourceStatement written = code_.text.statement_at(statement.place);
    if (casts_unsigned_ || (!written.cast() && written.has_compound_assignment())) return;
    refuse(statement.place, "cast a floating variable to an unsigned type",
           "go through a signed type, as in static_cast<uint32_t>(static_cast<int64_t>(x))");
  }

  void check_operation(const Statement& statement) {
    const std::vector<std::string_view> operands = statement.operands();
    const NumberKind kind = std::max(kinds_.of(operands[0]), kinds_.of(operands[1]));
    if (kind == kDouble) refuse_double(statement.place);
    // GCC has made x * 0.5f of x * 0.5 and of x / 2.0, since the results are the same.
    const auto constant = std::ranges::find_if(operands, is_constant);
    if (kind != kFloat || constant == operands.end()) return;
    const double value = std::abs(parse_number<double>(*constant).value_or(NAN));
    for (const double literal : code_.text.statement_at(statement.place).double_operands()) {
      if (literal == value || literal * value == 1) refuse_double(statement.place);
    }
  }

  void refuse_double(Place place) {
    refuse(place, "compute with double, or convert to it or from it",
           "use float, and write literals with an f, as in 0.5f");
  }

  void refuse(Place place, std::string_view action, std::string hint) {
    if (code_.soc.has(arch::kKnownScalarLimits)) {
      code_.refuse(place, fmt::format("device code cannot {}", action), std::move(hint));
    } else {
      code_.refuse(
          place,
          fmt::format("on other chips device code cannot {}, and Belay does not know whether it can on this one",
                      action),
          std::move(hint), Severity::kWarning);
    }
  }

  DeviceCode& code_;
  const NumberKinds kinds_;
  const bool casts_unsigned_;
  std::set<std::string_view> library_values_;
  std::set<std::string_view> operands_;
  std::vector<Place> operations_;  // on floating values
};

}  // namespace

void check_numbers(DeviceCode& code) {
  for (const Function* function : code.functions()) const NumberCheck check(code, *function);
}

}  // namespace belay::toolchain::device
