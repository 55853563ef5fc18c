#include "engine/tensor.h"

#include "check/loud_pattern.h"
#include "engine/settings.h"

namespace belay::engine {

std::string Tensor::label() const { return index ? fmt::format("{}[{}]", name, *index) : name; }

Status Tensor::materialize() {
  if (buffer != nullptr) return {};
  BELAY_TRY(check_memory(size_bytes(), label()));
  buffer = BELAY_TRY(SharedBuffer::allocate((is_given() ? "input " : "output ") + label(), size_bytes()));
  if (is_given()) return fill(*this);
  check::fill_with_loud_pattern(bytes());
  return {};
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
  for (const TensorPtr& tensor : tensors) BELAY_TRY(check_memory(total_bytes += tensor->size_bytes(), "the tensors"));
  return {};
}

}  // namespace belay::engine
