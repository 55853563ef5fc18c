#include "compile_command.h"

#include <cstring>

#include "arch/soc.h"
#include "case_command.h"

namespace belay::app {

// Everything but --soc belongs to the compiler, so the option parser never sees it.
int compile(toolchain::Command arguments) {
  std::optional<std::string> soc_name;
  for (auto word = arguments.begin(); word != arguments.end();) {
    if (word->starts_with("--soc=")) {
      soc_name = word->substr(std::strlen("--soc="));
      word = arguments.erase(word);
    } else if (*word == "--soc") {
      if (word + 1 == arguments.end()) return refuse(error("--soc needs a name; `belay socs` lists them"), false);
      soc_name = word[1];
      word = arguments.erase(word, word + 2);
    } else if (word->ends_with(".asc")) {
      return refuse(error("{}: Belay does not support .asc programs; `belay c++` compiles .cpp files", *word), false);
    } else {
      ++word;
    }
  }
  const auto soc = arch::find_soc(soc_name.value_or("ascend910b"));
  if (!soc) return refuse(soc.failure(), false);
  if (arguments.empty()) return refuse(error("usage: belay c++ [--soc NAME] COMPILER-ARGUMENTS..."), false);
  // Only when asked for, so that a library built for no SoC leaves its program's choice alone.
  if (soc_name) arguments.push_back(fmt::format("-DBELAY_SOC=\"{}\"", (*soc)->name));
  const auto status = toolchain::run_in_foreground(toolchain::user_compile_command(**soc, arguments));
  if (!status) return refuse(status.failure(), false);
  return *status == 0 ? kExitPassed : kExitBadInput;
}

}  // namespace belay::app
