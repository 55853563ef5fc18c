// A fault in the author's operator, as a value.
#pragma once

#include <cstdint>
#include <functional>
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
  std::string core;  // empty on the host side, or if it is the finding's own

  static Note at(SourceLocation where, std::string message, std::string core = "");
  bool operator==(const Note&) const = default;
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

  static Finding at(SourceLocation where, Rule rule, Severity severity, std::string message);
  bool operator==(const Finding&) const = default;
};

using FindingSink = std::function<void(Finding)>;

// Appends `finding`, unless another core has reported the same rule on the same line: then that one counts it.
void merge(std::vector<Finding>& findings, Finding finding);

bool has_error(const std::vector<Finding>& findings);

// "file:line: error: message [rule]"
std::string to_string(const Finding& finding, Style style = {});

}  // namespace belay
