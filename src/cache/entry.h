// The result of one piece of work, such as a compilation, kept by the content of everything that went into it.
//
// A file named for the key lists what the work looked at last time. Each result is named for the key and for what was
// seen. So an edit that is undone finds its old result, and so does a copy of the checkout.
#pragma once

#include <optional>

#include "cache/observations.h"

namespace belay::cache {

struct Product {
  fs::path path;                       // stays for as long as this process lives
  std::optional<Observations> inputs;  // none if they changed during the work; it then serves this run alone
};

class Entry {
 public:
  // `base` is the folder of the inputs that have relative paths.
  Entry(const std::vector<std::string>& key, std::string extension, fs::path base = {});

  std::optional<Product> find() const;

  // `started_ns` is the file system's time from before the work looked at anything.
  Result<Product> keep(std::string_view contents, std::optional<Observations> inputs, int64_t started_ns) const;

 private:
  fs::path path_for(const Observations& inputs) const;

  fs::path listing_;
  std::string extension_;
  fs::path base_;
};

// For work on the cache's own files, whose failure is no fault of the input.
template <typename T>
Result<T> in_cache(Result<T> result) {
  if (result) return result;
  return Error{result.failure().message + "; set BELAY_CACHE_DIR to a folder that can hold Belay's cache",
               Error::Cause::kOwn};
}

}  // namespace belay::cache
