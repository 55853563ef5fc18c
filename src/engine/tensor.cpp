#include "engine/tensor.h"

#include <unistd.h>

#include <algorithm>

#include "base/npy.h"
#include "cases/random_values.h"
#include "check/loud_pattern.h"
#include "numeric/numeric.h"

namespace belay::runner {
namespace {

Status read_values(const Tensor& tensor) {
  const fs::path& file = tensor.source->file;
  if (!tensor.source->is_npy) return read_file_part(file, 0, tensor.bytes());
  const NpyHeader header = BELAY_TRY(read_npy_header(file));
  if (part_count(header.type.dtype, header.type.elements()) != part_count(tensor.type.dtype, tensor.type.elements()))
    return error("{} changed while Belay was reading it", file.string());
  if (header.type.dtype == tensor.type.dtype) return read_npy_data(file, header, tensor.bytes());
  std::vector<uint8_t> wide(header.type.bytes());
  BELAY_TRY(read_npy_data(file, header, wide));
  numeric::convert(part_type(tensor.type.dtype), tensor.bytes().data(), part_type(header.type.dtype), wide.data(),
                   part_count(tensor.type.dtype, tensor.type.elements()));
  return {};
}

}  // namespace

std::string Tensor::label() const { return index ? fmt::format("{}[{}]", name, *index) : name; }

Status check_memory(uint64_t bytes, std::string_view what) {
  const uint64_t machine_bytes = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * getpagesize();
  if (bytes <= std::min(kMaxCaseBytes, machine_bytes)) return {};
  return error(
      "{} would take {} bytes, past the limit of {}; `belay tile` runs the tiling function alone at any size", what,
      bytes,
      machine_bytes < kMaxCaseBytes ? fmt::format("this machine's {} bytes of memory", machine_bytes) : "16 GiB");
}

Status materialize(Tensor& tensor, const Request& request) {
  if (tensor.buffer != nullptr) return {};
  BELAY_TRY(check_memory(tensor.type.bytes(), tensor.label()));
  tensor.buffer = BELAY_TRY(machine::DeviceBuffer::allocate(
      (tensor.source != nullptr ? "input " : "output ") + tensor.label(), tensor.type.bytes()));
  tensor.buffer->prefault();
  if (tensor.source == nullptr) {
    check::fill_with_loud_pattern(tensor.bytes());
    return {};
  }
  if (!tensor.source->file.empty()) return read_values(tensor);
  if (const std::vector<long double>& values = tensor.source->values; !values.empty()) {
    for (uint64_t i = 0; i < part_count(tensor.type.dtype, tensor.type.elements()); ++i)
      store_value(part_type(tensor.type.dtype), tensor.bytes().data(), i, values[i % values.size()]);
    return {};
  }
  return draw_values(tensor, request);
}

}  // namespace belay::runner
