// NumPy's .npy files, versions 1 to 3, in either byte order and either axis order.
#pragma once

#include <cstdint>
#include <span>

#include "base/file.h"
#include "base/shape.h"

namespace belay {

struct NpyHeader {
  TensorType type;
  bool big_endian = false;
  bool fortran_order = false;
  uint64_t data_offset_bytes = 0;
};

// Reads no data, and checks that the file has exactly the length that its header promises.
Result<NpyHeader> read_npy_header(const fs::path& path);

// Fills `into`, of header.type.bytes(), in row-major order and this machine's byte order.
Status read_npy_data(const fs::path& path, const NpyHeader& header, std::span<uint8_t> into);

// bfloat16 is written as "<V2", as ml_dtypes does. int4 and complex32, which NumPy lacks, become int8 and complex64.
Status write_npy(const fs::path& path, const TensorType& type, std::span<const uint8_t> data);

}  // namespace belay
