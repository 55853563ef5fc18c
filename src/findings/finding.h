// A fault in the author's operator, as a value.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "belay/abi/source_location.h"
#include "findings/rule.h"
#include "findings/style.h"

namespace belay {

enum class Severity : uint8_t { kWarning, kError };

// Another place that bears on a finding, such as the other side of a race.
struct Note {
  std::string message;
  std::string file;  // may be empty
  int line = 0;
  std::string core;          // empty on the host side, or if it is the finding's own
  std::optional<Rule> rule;  // if it was a finding of its own, and has been folded under its cause

  static Note at(SourceLocation where, std::string message, std::string core = "");
  bool operator==(const Note&) const = default;
};

// Wrong values that a fault leaves in an output.
struct Damage {
  std::string tensor;           // such as "output z"; empty if it may be any
  uint64_t bytes = UINT64_MAX;  // at most
  bool leaves_gaps = false;     // bytes there may also be unwritten or undefined because of it

  bool operator==(const Damage&) const = default;
};

struct Finding {
  Rule rule;
  Severity severity = Severity::kError;
  std::string message;
  std::string file;  // empty when no one line is at fault
  int line = 0;
  std::string core;         // the first core that met it; empty on the host side
  uint32_t core_count = 0;  // how many did
  std::vector<Note> notes;
  std::string hint;    // the likely mend
  std::string tensor;  // as the OpDef names it, if the finding is about one output as a whole
  // For folding.h. No report shows these.
  std::string fault;    // findings of one rule that have the same are one fault
  std::string follows;  // the `fault` that this is a result of
  std::vector<Damage> damage;

  static Finding at(SourceLocation where, Rule rule, Severity severity, std::string message);
  bool operator==(const Finding&) const = default;
};

// A `fault` that is named after its line.
std::string fault_at(Rule rule, SourceLocation where);

using FindingSink = std::function<void(Finding)>;

// Appends `finding`, unless another core has reported the same rule on the same line: then that one counts it.
// False for such a repeat, unless it makes a warning an error.
bool merge(std::vector<Finding>& findings, Finding finding);

bool has_error(const std::vector<Finding>& findings);

// "file:line: error: message [rule]"
std::string to_string(const Finding& finding, Style style = {});

}  // namespace belay
