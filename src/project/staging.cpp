#include "project/staging.h"

#include <set>

#include "base/installation.h"
#include "base/text.h"
#include "cache/cache_store.h"
#include "cache/entry.h"
#include "project/library_folders.h"
#include "project/tokens.h"

namespace belay::project {
namespace {

constexpr std::string_view kDeepestFolder = "1/2/3/4/5/6";

bool is_file(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored);
}

fs::path without_dots(const fs::path& name) {
  fs::path rest;
  for (const fs::path& part : name.lexically_normal()) {
    if (part != "..") rest /= part;
  }
  return rest;
}

fs::path in_copies(const fs::path& name, const LibraryBuild& library) {
  for (const auto& [staged, source] : library.staged) {
    fs::path path = (source / name.lexically_relative(staged)).lexically_normal();
    if (name == staged && is_file(source)) return source;
    if (is_inside(name, staged) && is_file(path)) return path;
  }
  return {};
}

// Some builds copy an operator's op_kernel under its name, and others its whole folder.
fs::path in_operators(const fs::path& name, const fs::path& root, const BuildSettings& settings) {
  const std::string first = *name.begin();
  if (name == first) return {};
  std::vector<fs::path> folders{root};
  folders.insert(folders.end(), settings.library->operators.begin(), settings.library->operators.end());
  std::erase_if(folders, [&](const fs::path& folder) { return folder.filename() != first; });
  std::ranges::copy(operators_named(first, root, settings.top), std::back_inserter(folders));
  for (const fs::path& folder : folders) {
    for (const fs::path& copied : {folder / "op_kernel", folder}) {
      if (const fs::path path = copied / name.lexically_relative(first); is_file(path)) return path;
    }
  }
  return {};
}

}  // namespace

fs::path staged_file(const fs::path& name, const fs::path& root, const BuildSettings& settings) {
  const fs::path plain = without_dots(name);
  if (plain.empty()) return {};
  // The compiler is told to look in common, and in the operator's own folder.
  for (const fs::path& staged : {plain, "common" / plain, root.filename() / plain}) {
    if (fs::path found = in_copies(staged, *settings.library); !found.empty()) return found;
    if (fs::path found = in_operators(staged, root, settings); !found.empty()) return found;
  }
  return {};
}

Staging stage(const std::vector<fs::path>& files, const Command& flags, const fs::path& root,
              const BuildSettings& settings) {
  std::vector<fs::path> folders{"", root / "op_kernel"};
  for (const std::string& flag : flags) {
    if (flag.starts_with("-I")) folders.emplace_back(flag.substr(2));
  }
  Staging staging{.include_folder = kDeepestFolder};
  std::set<fs::path> seen(files.begin(), files.end());
  std::map<std::string, fs::path> staged_names;
  for (std::vector<fs::path> unread = files; !unread.empty();) {
    const fs::path file = unread.back();
    unread.pop_back();
    folders[0] = file.parent_path();
    const auto text = read_file(file);
    for (const std::string_view name : included_names(text ? *text : std::string_view())) {
      const auto folder = std::ranges::find_if(folders, [&](const fs::path& each) { return is_file(each / name); });
      fs::path found = folder == folders.end() ? fs::path() : (*folder / name).lexically_normal();
      if (found.empty() && !is_file(installation_prefix() / "include/ascendc" / name)) {
        const auto [known, is_new] = staged_names.try_emplace(std::string(name));
        if (is_new) known->second = staged_file(name, root, settings);
        found = known->second;
      }
      if (found.empty() || !seen.insert(found).second) continue;
      unread.push_back(found);
      if (!is_inside(found, root)) staging.borrowed.push_back(found);
    }
  }
  for (const auto& [name, file] : staged_names) {
    const fs::path header = (staging.include_folder / name).lexically_normal();
    if (!file.empty() && header.is_relative() && *header.begin() != "..")
      staging.headers[header] = fmt::format("#include \"{}\"\n", file.string());
  }
  return staging;
}

Result<Command> place_in_cache(const Staging& staging) {
  if (staging.headers.empty()) return Command();
  std::vector<std::string> key;
  for (const auto& [name, text] : staging.headers) append(key, {name, text});
  const fs::path folder = cache::cached_path(cache_directory(), key, "generated");
  BELAY_TRY(cache::in_cache(make_directory(folder / staging.include_folder)));
  BELAY_TRY(place_generated_files(folder, staging.headers));
  return Command{"-I" + (folder / staging.include_folder).string()};
}

}  // namespace belay::project
