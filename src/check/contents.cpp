#include "check/contents.h"

#include <set>
#include <string>

#include "base/arithmetic.h"
#include "check/loud_pattern.h"

namespace belay::check {
namespace {

constexpr uint64_t kWordBytes = sizeof(kLoudWord);

}  // namespace

// There is one name for each line that allocates, or for each shape of tensor.
const char* lasting_copy(const char* name) {
  static auto* names = new std::set<std::string, std::less<>>;
  const auto known = names->find(name);
  return (known != names->end() ? known : names->emplace(name).first)->c_str();
}

// Bytes that are left over at the end join the last word. Alone, they would too often equal the pattern by chance.
Range Contents::word_at(uint64_t offset) const {
  const uint64_t last_begin = std::max(round_down(memory_.size(), kWordBytes), kWordBytes) - kWordBytes;
  const uint64_t begin = round_down(offset, kWordBytes);
  return begin < last_begin ? Range{begin, begin + kWordBytes} : Range{last_begin, memory_.size()};
}

bool Contents::is_unchanged(Range offsets, OriginId cause) const {
  for (uint64_t i = offsets.begin; i < offsets.end; ++i) {
    const uint8_t left = cause == kNeverWritten ? loud_byte_at(i) : spoilt_values_.at(i / kPageBytes)[i % kPageBytes];
    if (memory_[i] != left) return false;
  }
  return true;
}

void Contents::define_changed_words(Range offsets) {
  std::vector<Range> changed;
  causes_.scan({word_at(offsets.begin).begin, word_at(offsets.end - 1).end}, [&](Range run, OriginId cause) {
    while (cause != kDefined && !run.empty()) {
      const Range word = word_at(run.begin).within(run);
      run.begin = word.end;
      if (is_unchanged(word, cause)) continue;
      if (changed.empty() || changed.back().end != word.begin) changed.push_back(word);
      changed.back().end = word.end;
    }
  });
  for (const Range run : changed) define(run);
}

std::vector<Contents::Stretch> Contents::undefined_in(Range offsets) {
  offsets = offsets.within(hull_);
  if (offsets.empty()) return {};
  if (!sees_all_writes_) define_changed_words(offsets);
  std::vector<Stretch> stretches;
  causes_.scan(offsets, [&](Range run, OriginId cause) {
    if (cause == kDefined) return;
    stretches.push_back({run, cause == kNeverWritten ? std::nullopt : std::optional(origins_[cause])});
  });
  return stretches;
}

void Contents::define(Range offsets) {
  ++write_count_;
  offsets = offsets.within(hull_);
  if (offsets.empty()) return;
  causes_.assign(offsets, kDefined);
  if (offsets.begin == hull_.begin) {
    hull_.begin = offsets.end;
  } else if (offsets.end == hull_.end) {
    hull_.end = offsets.begin;
  }
}

void Contents::spoil(Range offsets, Origin origin) {
  if (origin.global_name != nullptr) origin.global_name = lasting_copy(origin.global_name);
  offsets = inside(offsets);
  causes_.assign(offsets, origins_.add(origin));
  ++write_count_;
  if (offsets.empty()) return;
  hull_ = hull_.empty() ? offsets : Range{std::min(hull_.begin, offsets.begin), std::max(hull_.end, offsets.end)};
  if (!sees_all_writes_) just_spoilt_.push_back(offsets);
}

void Contents::remember_values() {
  for (Range rest : just_spoilt_) {
    while (!rest.empty()) {
      const uint64_t page = rest.begin / kPageBytes;
      const Range part = rest.within({page * kPageBytes, (page + 1) * kPageBytes});
      std::copy_n(&memory_[part.begin], part.size(), &spoilt_values_[page][part.begin % kPageBytes]);
      rest.begin = part.end;
    }
  }
  just_spoilt_.clear();
}

}  // namespace belay::check
