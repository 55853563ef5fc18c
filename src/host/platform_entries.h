// A SoC as the sections and entries of CANN's description files, in which tests give one too.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "arch/soc.h"

namespace belay::host {

using PlatformSection = std::map<std::string, std::string>;
using PlatformSections = std::map<std::string, PlatformSection>;

PlatformSections sections_of(const arch::Soc& soc);

struct GivenPlatform {
  PlatformSections sections;
  uint32_t core_count = 0;  // what SetCoreNumByCoreType has chosen

  // Empty, or 0, if there is no such entry.
  std::string text(const std::string& label, const std::string& key) const;
  uint64_t number(const std::string& label, const std::string& key) const;

  bool has_separate_cores() const;
  // The family that the entries name; null if Belay knows none of that name.
  const arch::Soc* named_soc() const;
  // For the tilers: the named SoC, or else an A2, with the figures of the entries.
  const arch::Soc& soc();

 private:
  std::optional<arch::Core> core_;
  std::optional<arch::Family> family_;
  std::optional<arch::Soc> soc_;
};

}  // namespace belay::host
