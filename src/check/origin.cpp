#include "check/origin.h"

namespace belay::check {
namespace {

struct Story {
  std::string source;
  const char* hint;
};

Story story_of(const Origin& origin) {
  const auto reading = [&](const char* remark) {
    return fmt::format("{} reads {}, {}", origin.api, origin.place(), remark);
  };
  const char* const limit_or_clear =
      isa::is_cube_memory(origin.buffer.space)
          ? "if these bytes should hold data, a load is missing or too short; if they are padding, give Mmad the true "
            "m, n and k"
          : "if these bytes should hold data, a copy or a computation is missing or too short; if they are padding, "
            "leave them out by a count or a mask";
  switch (origin.kind) {
    case Origin::Kind::kUnwritten:
      return {reading("which nothing has written"),
              origin.global_name == nullptr
                  ? limit_or_clear
                  : "global memory is not cleared on the chip; find the store that should come before this read"};
    case Origin::Kind::kStale: return {reading("which nothing has written since AllocTensor"), limit_or_clear};
    case Origin::Kind::kPadding:
      return {fmt::format("{} pads {} with no particular value", origin.api, origin.place()),
              "leave those lanes out, or set isPad and a paddingValue that cannot change the result: 0 for a sum, the "
              "lowest value for a maximum"};
    case Origin::Kind::kFirstElement:
      return {fmt::format("{} fills {} with copies of the row's first element", origin.api, origin.place()),
              "isPad alone does not give the paddingValue: set rightPadding too, or leave those lanes out by a count "
              "or a mask"};
    case Origin::Kind::kScratch:
      return {fmt::format("{} uses {} as scratch", origin.api, origin.place()),
              "keep nothing in a buffer that a high-level API may use as scratch"};
    case Origin::Kind::kLostTail:
      return {fmt::format("{} rounds its length down to a multiple of 32 bytes, and so leaves out {}", origin.api,
                          origin.place()),
              "use DataCopyPad, which takes any length"};
    case Origin::Kind::kPastTheEnd:
      return {reading("which lie past its end"), "leave the lanes of a rounded-up read out by a count or a mask"};
    case Origin::Kind::kUncleared:
      return {fmt::format("{} accumulates atomically onto {}, which nothing has written", origin.api, origin.place()),
              "clear that memory first, and call SyncAll before any core adds to it"};
    case Origin::Kind::kOutOfRange:
      return {fmt::format("{} is given {}, and its page promises a result only for values {}", origin.api, origin.value,
                          origin.domain->text),
              "bring the values into that range first, or replace those results with Select; if only the test's inputs "
              "are at fault, give them a narrower range"};
    case Origin::Kind::kRegister: return {fmt::format("{} {}", origin.api, origin.story->cause), origin.story->hint};
    case Origin::Kind::kBreach: return {origin.breach->finding.message, origin.breach->finding.hint.c_str()};
    case Origin::Kind::kInFlight: break;
  }
  return {reading("which a store may be changing at that time"),
          "order the read after the store, or leave those lanes out"};
}

}  // namespace

std::string Origin::place() const {
  if (global_name == nullptr) return buffer.name(addresses);
  return fmt::format("bytes {} to {} of {}", addresses.begin, addresses.end, global_name);
}

void add_story(Finding& finding, const Origin& origin) {
  const Story story = story_of(origin);
  finding.notes.push_back(Note::at(origin.where, "it begins here: " + story.source));
  origin.buffer.add_note(finding);
  finding.hint = story.hint;
  finding.fault =
      fmt::format("{} {} {}", fault_at(finding.rule, origin.where), static_cast<int>(origin.kind),
                  origin.global_name != nullptr ? origin.global_name : fmt::to_string(origin.buffer.made_at.line));
}

void report_use(Reporter& reporter, const Origin& origin, SourceLocation where, Severity severity,
                const std::function<std::string()>& use, const char* output, const std::string& follows) {
  if (origin.kind == Origin::Kind::kOutOfRange) {
    return reporter.explain(origin.where, rule::kValueOutOfRange, Severity::kWarning, [&](Finding& finding) {
      const Story story = story_of(origin);
      finding.message = story.source;
      if (!is_same_line(where, origin.where)) finding.notes.push_back(Note::at(where, "the result is used here"));
      finding.hint = story.hint;
    });
  }
  if (origin.is_doubtful && (origin.takes_the_blame() || origin.breach != nullptr)) return;  // it has had its finding
  if (origin.kind == Origin::Kind::kLostTail) {
    return reporter.explain(origin.where, rule::kCopyLengthUnaligned, Severity::kError, [&](Finding& finding) {
      const Story story = story_of(origin);
      finding.message = story.source + "; those bytes are needed";
      if (!is_same_line(where, origin.where)) finding.notes.push_back(Note::at(where, use()));
      origin.buffer.add_note(finding);
      finding.hint = story.hint;
      finding.fault = fault_at(finding.rule, origin.where);
    });
  }
  if (origin.takes_the_blame()) return reporter.raise(*origin.breach, where, use);
  reporter.explain(where, rule::kUninitializedUse, origin.is_doubtful ? Severity::kWarning : severity,
                   [&](Finding& finding) {
                     finding.message = use();
                     if (origin.is_doubtful)
                       finding.message += "; the result may well be right on the chip, but nothing guarantees it";
                     add_story(finding, origin);
                     finding.tensor = output;
                     finding.follows = origin.breach != nullptr ? origin.breach->finding.fault : follows;
                   });
}

OriginId Origins::add(const Origin& origin) {
  // Tensors placed by hand can make any number of buffers, and these then share their line's entry. An id has 15 bits.
  const bool tells_buffers_apart = origins_.size() < 512;
  const bool tells_lines_apart = origins_.size() < 32000;
  for (size_t i = origins_.size(); i-- > 0;) {
    const Origin& known = origins_[i];
    if (known.kind == origin.kind && known.is_doubtful == origin.is_doubtful && known.story == origin.story &&
        (!tells_lines_apart || (is_same_line(known.where, origin.where) && known.global_name == origin.global_name &&
                                (known.breach == origin.breach || known.breach->finding == origin.breach->finding))) &&
        (!tells_buffers_apart || known.buffer.bytes == origin.buffer.bytes))
      return static_cast<OriginId>(kFirstAdded + i);
  }
  origins_.push_back(origin);
  has_breaches_ = has_breaches_ || origin.breach != nullptr;
  return static_cast<OriginId>(kFirstAdded + origins_.size() - 1);
}

OriginId Origins::doubtful(OriginId id) {
  Origin origin = (*this)[id];
  origin.is_doubtful = true;
  return add(origin);
}

}  // namespace belay::check
