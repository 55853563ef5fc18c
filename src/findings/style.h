// The colours of a report. They are chosen as the text is made, by what each word is.
#pragma once

#include <fmt/format.h>

#include <cstdint>
#include <string>
#include <string_view>

namespace belay {

// Each is its SGR code, which goes with bold.
enum class Tone : uint8_t { kPlace = 39, kBad = 31, kGood = 32, kDoubtful = 33, kWarning = 35, kRemark = 36 };

struct Style {
  bool has_colour = false;

  std::string operator()(Tone tone, std::string_view text) const {
    if (!has_colour || text.empty()) return std::string(text);
    return fmt::format("\033[1;{}m{}\033[0m", static_cast<int>(tone), text);
  }
};

}  // namespace belay
