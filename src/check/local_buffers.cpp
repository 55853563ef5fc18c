#include "check/local_buffers.h"

#include <fmt/format.h>

#include "isa/memory.h"

namespace belay::check {

std::string LocalBuffer::name() const {
  return fmt::format("the {}-byte buffer at {} offset {}", bytes.size(), isa::name_of(space), bytes.begin);
}

std::string LocalBuffer::name(Range addresses) const {
  return fmt::format("bytes {} to {} of {}", static_cast<int64_t>(addresses.begin - bytes.begin),
                     static_cast<int64_t>(addresses.end - bytes.begin), name());
}

void LocalBuffer::add_note(Finding& finding) const {
  if (made_at.line != 0) finding.notes.push_back(Note::at(made_at, name() + " is made here"));
}

void LocalBuffers::add(const LocalBuffer& buffer) {
  // A kernel may reset its pipe and make the same buffers again and again.
  constexpr size_t kMaxRemembered = 256;
  if (buffers_.size() == kMaxRemembered) buffers_.erase(buffers_.begin(), buffers_.begin() + kMaxRemembered / 2);
  buffers_.push_back(buffer);
}

LocalBuffer LocalBuffers::of(const isa::Operand& operand) const {
  const Range bytes = extent_of(operand.buffer);
  for (size_t i = buffers_.size(); i-- > 0;) {
    if (buffers_[i].space == operand.space && buffers_[i].bytes == bytes) return buffers_[i];
  }
  return {operand.space, bytes, {}};
}

}  // namespace belay::check
