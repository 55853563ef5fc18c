#include "runner/tensor.h"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/npy.h"
#include "check/loud_pattern.h"
#include "numeric/numeric.h"
#include "runner/random_bits.h"

namespace belay::runner {
namespace {

using enum DataType;

Result<Range> range_of(const Tensor& tensor, const Request& request) {
  const DataType type = part_type(tensor.type.dtype);
  const auto given =
      std::ranges::find_if(request.ranges, [&](const Range& range) { return range.name == tensor.name; });
  if (given == request.ranges.end()) {
    const long double size = is_floating(type) || type == kBool ? 1 : 100;
    return Range{tensor.name, as_stored(type, -size), as_stored(type, size)};
  }
  const Range range = is_floating(type) ? *given : Range{tensor.name, std::ceil(given->low), std::floor(given->high)};
  const auto fits = [&](long double end) {
    return is_floating(type) ? std::isfinite(as_stored(type, end))
                             : as_stored(type, end) == end && (type != kBool || end <= 1);
  };
  if (range.low > range.high || !fits(range.low) || !fits(range.high)) {
    return error("the range {}..{} does not fit {}, which is {}", given->low, given->high, tensor.name,
                 name_of(tensor.type.dtype));
  }
  return range;
}

void draw(const Tensor& tensor, const Range& range, uint64_t seed) {
  RandomBits random(seed, tensor.label());
  const DataType type = part_type(tensor.type.dtype);
  const uint64_t count = part_count(tensor.type.dtype, tensor.type.elements());
  uint8_t* const values = tensor.bytes().data();
  if (!is_floating(type)) {
    const uint64_t choices = static_cast<uint64_t>(range.high - range.low) + 1;  // 0 if it is all 2^64
    for (uint64_t i = 0; i < count; ++i)
      store_value(type, values, i, range.low + (choices == 0 ? random.next() : random.next() % choices));
    return;
  }
  const auto low = static_cast<double>(range.low);
  const auto high = static_cast<double>(range.high);
  const auto next = [&] {
    const double share = static_cast<double>(static_cast<int64_t>(random.next() >> 11)) * 0x1p-53;
    return std::clamp(low * (1 - share) + high * share, low, high);
  };
  if (type == kFloat64) {
    std::generate_n(reinterpret_cast<double*>(values), count, next);
    return;
  }
  float chunk[1024];
  for (uint64_t done = 0; done < count; done += std::size(chunk)) {
    const uint64_t lanes = std::min<uint64_t>(std::size(chunk), count - done);
    for (uint64_t i = 0; i < lanes; ++i) chunk[i] = static_cast<float>(next());
    numeric::convert(type, values + size_bytes(type, done), kFloat32, chunk, lanes);
  }
}

Status read_values(const Tensor& tensor) {
  const fs::path& file = tensor.source->file;
  if (!tensor.source->is_npy) return read_file_part(file, 0, tensor.bytes());
  const NpyHeader header = BELAY_TRY(read_npy_header(file));
  if (header.type.elements() != tensor.type.elements())
    return error("{} changed while Belay was reading it", file.string());
  if (header.type.dtype == tensor.type.dtype) return read_npy_data(file, header, tensor.bytes());
  std::vector<uint8_t> wide(header.type.bytes());
  BELAY_TRY(read_npy_data(file, header, wide));
  numeric::convert(tensor.type.dtype, tensor.bytes().data(), header.type.dtype, wide.data(), tensor.type.elements());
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
  draw(tensor, BELAY_TRY(range_of(tensor, request)), request.seed);
  return {};
}

}  // namespace belay::runner
