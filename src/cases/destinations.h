// Keeps a command from replacing what it reads, a source or a case file, and from writing twice to one path.
#pragma once

#include <string>
#include <vector>

#include "cases/request.h"

namespace belay::cases {

// A file that is to be written.
struct Destination {
  fs::path path;
  std::string option;      // that asks for it
  bool is_binary = false;  // a tensor or a program, which may replace an old .npy or .bin file

  bool names_file() const { return !path.empty() && path != "-"; }
};

// Touches nothing. Sources and case files are known by their names and contents, so they need not be among `inputs`.
Status check_destinations(const std::vector<Destination>& destinations, const std::vector<fs::path>& inputs);

// The files that a text such as x=float32:8:x.bin or np.load('z.npy') may mean, whether or not it is well formed.
std::vector<fs::path> files_named_in(std::string_view text);

// Those of the inputs, the expected values, a replayed tiling and the suppressions that the user names.
std::vector<fs::path> files_read_by(const Request& request);

// Where a write to `path` lands, behind every link.
fs::path resolved(const fs::path& path);

}  // namespace belay::cases
