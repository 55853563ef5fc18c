#include "toolchain/device/device_code.h"

#include <algorithm>
#include <tuple>

#include "base/debug_file.h"
#include "base/text.h"

namespace belay::toolchain::device {

bool is_authors(Place place) { return !place.file.empty() && !is_library_header(place.file); }

DeviceCode::DeviceCode(Listing& compiled, AuthorsText& written, const arch::Soc& target, bool is_simt)
    : listing(compiled), text(written), soc(target) {
  for (const Function* function : listing.marked_functions()) {
    if (!is_constant_expression(*function)) add(*function);
  }
  if (!soc.has(arch::kThreads)) return;
  for (const Function* function : functions_) {
    const auto heading = text.heading_of(*function);
    // A macro of the author's may hide the heading. That of an entry is not found either, since it is renamed.
    const bool is_hidden = !heading && !has_any(function->symbol, {"belay_"}) &&
                           std::ranges::count(text.line_at(function->start), "__global__", &project::Token::text) == 0;
    if (is_simt || is_hidden || (heading && (heading->mentions("simt") || heading->mentions("__callee__"))))
      add_to_threads(*function);
  }
}

void DeviceCode::add_to_threads(const Function& function) {
  if (!of_threads_.insert(&function).second) return;
  for (const Statement& statement : function.statements) {
    if (const Function* callee = authors_callee(statement)) add_to_threads(*callee);
  }
}

// Without optimisation, GCC leaves a call to run time even if it could evaluate it.
bool DeviceCode::is_constant_expression(const Function& function) {
  const auto heading = text.heading_of(function);
  if (!heading || !heading->mentions("constexpr")) return false;
  return std::ranges::all_of(listing.callers_of(function), [&](const Function* caller) {
    return caller == &function || std::ranges::all_of(caller->statements, [&](const Statement& statement) {
             return statement.callee() != function.symbol || std::ranges::all_of(statement.arguments(), is_constant);
           });
  });
}

void DeviceCode::add(const Function& function) {
  if (!visited_.insert(&function).second) return;
  functions_.push_back(&function);
  for (const Statement& statement : function.statements) {
    const Function* callee = authors_callee(statement);
    if (callee == nullptr || callee->is_marked || !is_compiled(statement)) continue;
    // The author may have defined __aicore__ as nothing.
    const auto heading = text.heading_of(*callee);
    if (callee->is_lambda() || !heading || (heading->mentions("aicore") && !is_constant_expression(*callee)))
      add(*callee);
  }
  add_lambdas_called_by(function);
}

// Through Belay's own templates, whose symbols then name a lambda's type.
void DeviceCode::add_lambdas_called_by(const Function& library_function) {
  for (const Statement& statement : library_function.statements) {
    if (statement.callee().find("Ul") == std::string_view::npos) continue;
    const Function* callee = listing.find(statement.callee());
    if (callee == nullptr) continue;
    if (is_authors(callee->start) && callee->is_lambda()) add(*callee);
    if (!is_authors(callee->start) && visited_.insert(callee).second) add_lambdas_called_by(*callee);
  }
}

bool DeviceCode::contains(const Function* function) const { return std::ranges::count(functions_, function) != 0; }

bool DeviceCode::is_compiled(const Statement& statement) {
  return is_authors(statement.place) && !text.is_in_assertion(statement.place);
}

std::map<std::string_view, std::set<int>> DeviceCode::compiled_lines() {
  std::map<std::string_view, std::set<int>> lines;
  for (const Function* function : functions_) {
    for (const Statement& statement : function->statements) {
      if (is_compiled(statement)) lines[statement.place.file].insert(statement.place.line);
    }
  }
  return lines;
}

const Function* DeviceCode::authors_callee(const Statement& statement) {
  const Function* callee = statement.callee().empty() ? nullptr : listing.find(statement.callee());
  return callee != nullptr && is_authors(callee->start) ? callee : nullptr;
}

Finding* DeviceCode::refuse(Place place, std::string message, std::string hint, Severity severity) {
  const auto is_there = [&](const Finding& other) { return other.file == place.file && other.line == place.line; };
  if (!is_authors(place)) return nullptr;
  if (severity == Severity::kError)
    std::erase_if(findings_, [&](const Finding& other) { return is_there(other) && other.severity != severity; });
  if (std::ranges::any_of(findings_, is_there)) return nullptr;
  return &findings_.emplace_back(Finding{.rule = rule::kDeviceCompiler,
                                         .severity = severity,
                                         .message = std::move(message),
                                         .file = std::string(place.file),
                                         .line = place.line,
                                         .hint = std::move(hint)});
}

std::vector<Finding> DeviceCode::findings() && {
  std::ranges::sort(findings_, {}, [](const Finding& finding) { return std::tie(finding.file, finding.line); });
  return std::move(findings_);
}

}  // namespace belay::toolchain::device
