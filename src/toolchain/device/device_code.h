// The functions of one source that run on the device, and what the device compiler refuses in them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "arch/soc.h"
#include "findings/finding.h"
#include "toolchain/device/authors_text.h"
#include "toolchain/device/listing.h"

namespace belay::toolchain::device {

class DeviceCode {
 public:
  // The arguments must outlive it.
  DeviceCode(Listing& compiled, AuthorsText& written, const arch::Soc& target, bool is_simt);

  // Those that are __aicore__, and the lambdas and implicit members that they call.
  const std::vector<const Function*>& functions() const { return functions_; }
  bool contains(const Function* function) const;
  // SIMT threads have a mathematical library, and all casts.
  bool runs_as_threads(const Function& function) const { return of_threads_.contains(&function); }

  // Whether the statement is the author's, and the device compiler sees it. It does not see an ASSERT.
  bool is_compiled(const Statement& statement);

  // By file, the lines that have such a statement.
  std::map<std::string_view, std::set<int>> compiled_lines();

  // What the statement calls, if the author has written it.
  const Function* authors_callee(const Statement& statement);

  // A line gets one finding, and none if it is a library's. Gives the finding for its notes, or null.
  Finding* refuse(Place place, std::string message, std::string hint, Severity severity = Severity::kError);
  // In the order of their lines.
  std::vector<Finding> findings() &&;

  Listing& listing;
  AuthorsText& text;
  const arch::Soc& soc;

 private:
  void add(const Function& function);
  void add_to_threads(const Function& function);
  void add_lambdas_called_by(const Function& library_function);
  bool is_constant_expression(const Function& function);

  std::vector<const Function*> functions_;
  std::set<const Function*> visited_;
  std::set<const Function*> of_threads_;
  std::vector<Finding> findings_;
};

bool is_authors(Place place);

// Each is one group of limits.
void check_address_spaces(DeviceCode& code);
void check_calls(DeviceCode& code);
void check_halves(DeviceCode& code);
void check_kernel_headings(DeviceCode& code);
void check_numbers(DeviceCode& code);
void check_variables(DeviceCode& code);

}  // namespace belay::toolchain::device
