// A Python that runs share/belay/evaluate.py. It starts at the first question, and stays for the later ones.
// It ends, with all that it has started, once the link to it is closed: so also when this process is killed.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"
#include "process/link.h"

namespace belay::runner {

class Interpreter {
 public:
  Interpreter() = default;
  Interpreter(const Interpreter&) = delete;
  ~Interpreter() { stop(); }

  // Gives why the script could not do as `words` ask, or empty text if it did. The error is that there is no Python
  // with NumPy: neither $BELAY_PYTHON nor, without that, python3.
  Result<std::string> ask(const std::vector<std::string>& words);
  // The same about a file of the author's, whose path follows the first word. Another file gets a new Python, so that
  // each imports its own modules.
  Result<std::string> ask_of(const fs::path& script, std::vector<std::string> words);

  // For each question.
  void set_timeout(double seconds) { timeout_seconds_ = seconds; }

 private:
  Status start();
  void stop();

  Link link_;
  int process_id_ = 0;
  fs::path script_;
  double timeout_seconds_ = 60;
};

}  // namespace belay::runner
