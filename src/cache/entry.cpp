#include "cache/entry.h"

#include "base/installation.h"
#include "belay/version.h"
#include "cache/cache_store.h"

namespace belay::cache {
namespace {

constexpr int kStoreAttempts = 4;

// Another run may have stored it first, or may trim it away before this one holds it.
Status store_and_hold(const fs::path& path, std::string_view contents) {
  BELAY_TRY(make_directory(path.parent_path()));
  for (int attempts = 0; !hold_cached(path); ++attempts) {
    if (attempts == kStoreAttempts) return error("{} cannot be read back", path.string());
    BELAY_TRY(store_cached(path, contents));
  }
  return {};
}

}  // namespace

Entry::Entry(const std::vector<std::string>& key, std::string extension, fs::path base)
    : listing_(cached_path(cache_directory(), {BELAY_VERSION, extension, cached_path({}, key, "")}, "observed")),
      extension_(std::move(extension)),
      base_(std::move(base)) {}

std::optional<Product> Entry::find() const {
  const auto text = load_cached(listing_);
  if (!text) return std::nullopt;
  Observations inputs = Observations::parse(*text, base_);
  const bool is_same = inputs.renew() == Observations::Change::kNone;
  fs::path path = path_for(inputs);
  if (!hold_cached(path)) return std::nullopt;
  if (!is_same) static_cast<void>(store_cached(listing_, inputs.to_text()));  // it only saves time
  return Product{std::move(path), std::move(inputs)};
}

Result<Product> Entry::keep(std::string_view contents, std::optional<Observations> inputs, int64_t started_ns) const {
  if (inputs && inputs->has_changed_since(started_ns)) inputs.reset();
  fs::path path = inputs ? path_for(*inputs) : cached_path(listing_.parent_path(), {digest_of(contents)}, extension_);
  BELAY_TRY(in_cache(store_and_hold(path, contents)));
  if (inputs) BELAY_TRY(in_cache(store_cached(listing_, inputs->to_text())));
  return Product{std::move(path), std::move(inputs)};
}

fs::path Entry::path_for(const Observations& inputs) const {
  return cached_path(listing_.parent_path(), {listing_.filename(), inputs.digest()}, extension_);
}

}  // namespace belay::cache
