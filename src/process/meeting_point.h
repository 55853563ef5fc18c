// Links to a process from any of its descendants. Shells and Python close the descriptors that they do not know, so a
// descendant finds it by a name. Only the same user can.
#pragma once

#include <string>

#include "base/result.h"
#include "process/link.h"

namespace belay::process {

class MeetingPoint {
 public:
  static Result<MeetingPoint> open();

  const std::string& name() const { return name_; }
  // It is readable while a process waits to be accepted.
  int descriptor() const { return socket_.descriptor(); }
  std::optional<Link> accept() const;

 private:
  Link socket_;
  std::string name_;
};

// Nothing if there is no such point, or no longer.
std::optional<Link> connect_to(const std::string& name);

}  // namespace belay::process
