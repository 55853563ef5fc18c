// Questions about a compiled library that its debug information answers.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/file.h"
#include "host/description.h"

namespace belay::toolchain {

// A file that debug information names, relative if it is below the directory of the library's recipe.
host::Place place_in_recipe(const fs::path& file, int line);

// The source lines at these offsets into the library, in order, each followed by those that it was inlined into.
std::vector<host::Place> source_lines(const fs::path& library, const std::vector<uint64_t>& offsets);

// The layout of a plain struct of this name, and size if one is given. Members that are not numbers, arrays or structs
// are left out.
Result<host::Field> plain_struct_layout(const fs::path& library, const std::string& name,
                                        std::optional<uint64_t> bytes);

}  // namespace belay::toolchain
