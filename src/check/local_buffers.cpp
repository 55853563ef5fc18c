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
  made_at_[{buffer.space, buffer.bytes.begin, buffer.bytes.end}] = buffer.made_at;
}

std::vector<Range> LocalBuffers::meeting(isa::Space space, Range bytes) const {
  std::vector<Range> found;
  for (const auto& entry : made_at_) {
    const auto& [its_space, begin, end] = entry.first;
    if (its_space == space && bytes.meets({begin, end})) found.push_back({begin, end});
  }
  return found;
}

LocalBuffer LocalBuffers::of(const isa::Operand& operand) const {
  const Range bytes = extent_of(operand.buffer);
  const auto found = made_at_.find({operand.space, bytes.begin, bytes.end});
  return {operand.space, bytes, found == made_at_.end() ? SourceLocation() : found->second};
}

}  // namespace belay::check
