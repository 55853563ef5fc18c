// A file that takes its name only once it is whole, so that a killed run or a full disk leaves the old one or none.
#pragma once

#include "base/file.h"

namespace belay {

class PartialFile {
 public:
  // Creates nothing. A link is followed. A device or a pipe, which cannot be replaced, is its own partial file.
  explicit PartialFile(const fs::path& destination);
  PartialFile(const PartialFile&) = delete;
  // Removes what has not been committed.
  ~PartialFile();

  // Where to write.
  const fs::path& path() const { return path_; }
  Status commit() const;

 private:
  fs::path destination_;
  fs::path path_;
};

// Unlike fs::canonical, this follows a link to a file that is not there yet.
fs::path behind_links(fs::path path);

}  // namespace belay
