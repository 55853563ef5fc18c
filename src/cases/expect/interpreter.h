// The Python that runs share/belay/evaluate.py: $BELAY_PYTHON, or else the first python3 on the PATH that has NumPy.
// A process has one, which starts at the first question. It ends, with all that it has started, once the link to it is
// closed: so also when this process is killed.
#pragma once

#include <deque>

#include "base/file.h"
#include "cases/expect/array.h"

namespace belay::cases {

class PythonQuestion {
 public:
  struct Answer {
    std::string complaint;  // why the script could not do as it was asked; empty if it did
    std::vector<Array> arrays;
  };

  // With a file of the author's, whose path follows the first word. Another file gets a new Python, so that each
  // imports its own modules.
  explicit PythonQuestion(std::string_view kind, const fs::path& script = {});

  void add(std::string word) { parts_.emplace_back(words_.emplace_back(std::move(word))); }
  // Its bytes must last until the answer has come.
  void add(const ArrayView& array);

  // The error is that there is no Python with NumPy.
  Result<Answer> ask(double timeout_seconds) const;

 private:
  fs::path script_;
  std::deque<std::string> words_;
  std::vector<std::string_view> parts_;
};

}  // namespace belay::cases
