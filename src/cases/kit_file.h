// The CSV files of the vendor's operator test kit (TTK). Python reads their cells, in share/belay/kit_cases.py.
#pragma once

#include <deque>

#include "cases/case_file.h"

namespace belay::cases {

// By the names of the columns near its start.
bool is_kit_file(const fs::path& file);

// The rows that are turned on. A file that cannot be read gives one case, with the error.
std::vector<FiledCase> read_kit_file(const fs::path& file);

// Of the inputs together, roughly.
double kit_case_elements(const FiledCase& filed);

// One row on its way to a request, which refers to its arrays.
class KitCase {
 public:
  KitCase(const FiledCase& filed, const arch::Soc& soc, Request base)
      : request(std::move(base)), filed_(filed), soc_(soc) {}

  // Each of these gives the reason why it cannot be done on this machine or for this SoC, or else nothing.
  Result<std::string> take_inputs(const host::LibraryDescription& library);
  Result<std::string> take_expected_outputs();

  Request request;

 private:
  Result<Json> ask(bool wants_expected);

  const FiledCase& filed_;
  const arch::Soc& soc_;
  Json described_;
  std::deque<Array> arrays_;
};

}  // namespace belay::cases
