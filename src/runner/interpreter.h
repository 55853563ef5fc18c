// A Python that runs share/belay/evaluate.py. It starts at the first question, and stays for the later ones.
#pragma once

#include <string>
#include <vector>

#include "runner/link.h"

namespace belay::runner {

class Interpreter {
 public:
  Interpreter() = default;
  Interpreter(const Interpreter&) = delete;
  ~Interpreter() { stop(); }

  // Gives why the script could not do as `words` ask, or empty text if it did. The error is that there is no Python
  // with NumPy: neither $BELAY_PYTHON nor, without that, python3.
  Result<std::string> ask(const std::vector<std::string>& words);

 private:
  Status start();
  void stop();

  Link link_;
  int process_id_ = 0;
};

}  // namespace belay::runner
