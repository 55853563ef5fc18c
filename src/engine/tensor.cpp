#include "engine/tensor.h"

#include "check/loud_pattern.h"
#include "engine/settings.h"

namespace belay::engine {

std::string Tensor::label() const { return index ? fmt::format("{}[{}]", name, *index) : name; }

std::string Tensor::buffer_name() const { return (is_given() ? "input " : "output ") + label(); }

Status Tensor::materialize() {
  if (buffer != nullptr) return {};
  BELAY_TRY(check_memory(held_bytes(), label()));
  buffer = BELAY_TRY(SharedBuffer::allocate(buffer_name(), held_bytes(), repeated_bytes));
  if (!is_given()) check::fill_with_loud_pattern(bytes());
  if (!is_given() || repeated_bytes == 0) return is_given() ? fill(*this) : Status();
  const auto elements = static_cast<int64_t>(held_bytes() * 8 / size_bits(type.dtype));
  return fill({.name = name, .type = {type.dtype, {elements}}, .index = index, .buffer = buffer});
}

Status check_memory(uint64_t bytes, std::string_view what) {
  static const uint64_t machine_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  if (bytes <= std::min(kMaxCaseBytes, machine_bytes)) return {};
  return error(
      "{} would take {} bytes, past the limit of {}; {} runs the tiling function alone at any size", what, bytes,
      machine_bytes < kMaxCaseBytes ? fmt::format("this machine's {} bytes of memory", machine_bytes) : "16 GiB",
      Option{"tile"});
}

Status check_memory(const TensorList& tensors) {
  uint64_t total_bytes = 0;
  for (const TensorPtr& tensor : tensors) BELAY_TRY(check_memory(total_bytes += tensor->held_bytes(), "the tensors"));
  return {};
}

}  // namespace belay::engine
