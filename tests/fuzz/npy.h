// What must hold for any bytes that are read as a .npy file.
#pragma once

#include <vector>

#include "base/npy.h"

namespace belay::fuzz {

inline Result<std::vector<uint8_t>> npy_values(const fs::path& file, const NpyHeader& header) {
  std::vector<uint8_t> values(header.type.bytes());
  BELAY_TRY(read_npy_data(file, header, values));
  return values;
}

// A file is refused by name, or else can be read whole, and written back without a change.
inline Status check_npy(std::string_view bytes) {
  static const Result<ScratchDirectory> scratch = ScratchDirectory::create(fs::temp_directory_path());
  if (!scratch) return scratch.failure();
  const fs::path file = scratch->path() / "x.npy";
  fs::remove(file);  // ext4 would flush a file that replaces another
  BELAY_TRY(write_file(file, {bytes}));
  const Result<NpyHeader> header = read_npy_header(file);
  if (!header) return header.failure().message.starts_with(file.string()) ? Status() : header.failure();

  BELAY_TRY(validate(header->type.shape));
  if (header->data_offset_bytes + header->type.bytes() != bytes.size()) return error("the data is not the file's rest");
  const std::vector<uint8_t> values = BELAY_TRY(npy_values(file, *header));
  fs::remove(file);
  BELAY_TRY(write_npy(file, header->type, values));
  const NpyHeader again = BELAY_TRY(read_npy_header(file));
  if (again.type != header->type || BELAY_TRY(npy_values(file, again)) != values) return error("the copy differs");
  return {};
}

}  // namespace belay::fuzz
