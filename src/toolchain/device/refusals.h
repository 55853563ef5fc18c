// What CANN's device compiler refuses, and the host's compiler takes.
#pragma once

#include <string>
#include <vector>

#include "arch/soc.h"
#include "base/file.h"
#include "findings/finding.h"
#include "process/process.h"

namespace belay::toolchain::device {

// For a source that g++ could not be asked about.
Finding unchecked_warning();

// One compilation of a source that has device code.
struct Compilation {
  const arch::Soc& soc;
  process::Command compiler;
  fs::path directory;
  std::string listing_file;
  fs::path preprocessed;  // the source, if it is the preprocessor's output
  bool is_simt = false;   // all its device code runs as threads

  // To add to the compiler's flags.
  process::Command flags() const;

  // After the compiler has ended well. `files` are those that it read. If it cannot write the listing, g++ compiles the
  // source again for that, with `portable_arguments`. If g++ fails too, a warning says that nothing was checked.
  std::vector<Finding> refusals(std::vector<std::string> files, const process::Command& portable_arguments = {}) const;
};

}  // namespace belay::toolchain::device
