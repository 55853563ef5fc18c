// Why a value is undefined. The mark travels with the value, so that a finding can say where it began.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "check/local_buffers.h"
#include "check/reporter.h"
#include "findings/finding.h"
#include "isa/instruction.h"
#include "isa/registers.h"

namespace belay::check {

struct Origin {
  enum class Kind : uint8_t {
    kUnwritten,
    kStale,         // left from before AllocTensor
    kPadding,       // that DataCopyPad was given no value for
    kFirstElement,  // the copies of it that DataCopyPad ends a row with; harmless to a maximum or a minimum
    kScratch,       // of the high-level API
    kLostTail,      // of a DataCopy whose length is rounded down
    kPastTheEnd,    // of a tensor in global memory
    kUncleared,     // accumulated atomically onto what nothing had written
    kInFlight,      // the end of a rounded-up read, which a store may be changing
    kOutOfRange,    // the result for a value that the call's page does not allow; always doubtful
    kRegister,      // as `story` says
    kBreach,        // spoilt by a broken rule
  };

  Kind kind = Kind::kUnwritten;
  bool is_doubtful = false;  // the result is usually right on the chip, as after multiplying by zero
  const char* api = "";
  SourceLocation where;  // of the call that made the value, or first read it
  Range addresses;
  LocalBuffer buffer;
  const char* global_name = nullptr;    // instead of `buffer`; `addresses` are then offsets
  const isa::Domain* domain = nullptr;  // of kOutOfRange, with the first value that it lacks
  float value = 0;
  const isa::Story* story = nullptr;
  BreachPtr breach;

  static Origin of(BreachPtr breach) {
    return {.kind = Kind::kBreach, .where = breach->where, .breach = std::move(breach)};
  }
  // Whether a use of the value is reported at the origin's line, and under the origin's own rule.
  bool takes_the_blame() const {
    return kind == Kind::kLostTail || (breach != nullptr && breach->finding.severity == Severity::kWarning);
  }
  // "bytes 0 to 32 of ..."
  std::string place() const;
};

// Adds the notes that say where the value began, and the hint.
void add_story(Finding& finding, const Origin& origin);

// Reports that `use`, which is a call and what it does, meets a value from `origin`.
void report_use(Reporter& reporter, const Origin& origin, SourceLocation where, Severity severity,
                const std::function<std::string()>& use, const char* output = "", const std::string& follows = "");

// Undefined bits of its source that an instruction is about to give the scalar unit.
struct UndefinedScalar {
  const isa::Instruction& instruction;
  Range bits;
  const Origin& origin;
};

using OriginId = uint16_t;

// One entry for each kind of origin on each line.
class Origins {
 public:
  // What memory holds until something reads it, and so gives it an origin with a line.
  static constexpr OriginId kUnwritten = 1;
  static constexpr OriginId kStale = 2;

  OriginId add(const Origin& origin);
  OriginId doubtful(OriginId id);
  const Origin& operator[](OriginId id) const { return origins_[id - kFirstAdded]; }
  bool has_breaches() const { return has_breaches_; }

 private:
  static constexpr OriginId kFirstAdded = 3;
  std::vector<Origin> origins_;
  bool has_breaches_ = false;
};

// Some undefined bits of an operand, by their place among its packed bits.
struct Taint {
  Range bits;
  OriginId origin = 0;
};

using Taints = std::vector<Taint>;

inline void append(Taints& taints, Taint taint) {
  if (!taints.empty() && taints.back().origin == taint.origin && taints.back().bits.end == taint.bits.begin) {
    taints.back().bits.end = taint.bits.end;
  } else if (!taint.bits.empty()) {
    taints.push_back(taint);
  }
}

}  // namespace belay::check
