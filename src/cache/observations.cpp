#include "cache/observations.h"

#include <fnmatch.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <ctime>

#include "base/text.h"
#include "cache/cache_store.h"

namespace belay::cache {
namespace {

constexpr int64_t kNsPerSecond = 1'000'000'000;
// A second change within one tick of the file system's clock leaves the time as it was. Some count whole seconds.
constexpr int64_t kFineTickNs = 50'000'000;
constexpr int64_t kCoarseTickNs = 2 * kNsPerSecond;
constexpr size_t kFieldCount = 4;

int64_t ns_of(const timespec& time) { return time.tv_sec * kNsPerSecond + time.tv_nsec; }

int64_t now_ns() {
  timespec now{};
  clock_gettime(CLOCK_REALTIME, &now);
  return ns_of(now);
}

// As base / path, which would take longer than the stat that it is for.
std::string below(const fs::path& base, const std::string& path) {
  return base.empty() || path.starts_with('/') ? path : base.native() + '/' + path;
}

char type_of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) != 0 ? '-' : S_ISDIR(status.st_mode) ? 'd' : 'f';
}

std::vector<std::string> expand(const std::string& pattern) {
  glob_t found{};
  glob(pattern.c_str(), GLOB_PERIOD | GLOB_NOSORT, nullptr, &found);
  std::vector<std::string> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::erase_if(paths, [](const std::string& path) { return path.ends_with("/.") || path.ends_with("/.."); });
  return paths;
}

std::vector<std::string> expand_below(const fs::path& pattern) {
  std::vector<std::string> paths;
  for (const std::string& top : expand(pattern.parent_path() / "")) {
    std::error_code failure;
    for (fs::recursive_directory_iterator each(top, fs::directory_options::skip_permission_denied, failure), end;
         !failure && each != end; each.increment(failure)) {
      if (fnmatch(pattern.filename().c_str(), each->path().filename().c_str(), 0) == 0) paths.push_back(each->path());
    }
  }
  return paths;
}

}  // namespace

int64_t changed_at_ns(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? ns_of(status.st_ctim) : 0;
}

std::vector<std::string> matches_of(const std::string& pattern, bool is_recursive) {
  std::vector<std::string> paths = is_recursive ? expand_below(pattern) : expand(pattern);
  std::ranges::sort(paths);
  return paths;
}

uint64_t Observations::stamp_of(const Question& question) const {
  if (question.kind != Kind::kFile && question.kind != Kind::kNames) return 0;
  struct stat status {};
  if (stat(below(base_, question.subject).c_str(), &status) != 0) return 0;
  const int64_t changed_ns = ns_of(status.st_ctim);
  if (now_ns() - changed_ns < (status.st_ctim.tv_nsec == 0 ? kCoarseTickNs : kFineTickNs)) return 0;
  const int64_t parts[] = {changed_ns, ns_of(status.st_mtim), status.st_size, static_cast<int64_t>(status.st_ino)};
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(parts), sizeof(parts)});
}

std::string Observations::look_at(const Question& question) const {
  const auto& [kind, subject, names] = question;
  const std::string path = below(base_, subject);
  std::string state;
  switch (kind) {
    case Kind::kFile: {
      const auto text = read_file(path);
      return text ? digest_of(*text) : "";
    }
    case Kind::kNames:
      if (type_of(path) != 'd') return "";
      for (const std::string_view name : split(names, '/')) state += type_of(fmt::format("{}/{}", path, name));
      return state.find_first_not_of('-') == std::string::npos ? "" : digest_of(state);
    case Kind::kMatches:
    case Kind::kMatchesBelow:
      for (const std::string& match : matches_of(path, kind == Kind::kMatchesBelow)) state += match + '\0';
      break;
    case Kind::kVariable:
      for (char** entry = environ; *entry != nullptr; ++entry) {
        if (subject.empty() || std::string_view(*entry).starts_with(subject + '=')) state += std::string(*entry) + '\0';
      }
      break;
  }
  return digest_of(state);
}

void Observations::add(Kind kind, std::string subject, std::string names) {
  const Question question{kind, std::move(subject), std::move(names)};
  items_[question] = {stamp_of(question), look_at(question)};
}

void Observations::add_places(const Places& places) {
  for (const auto& [folder, names] : places.names_by_folder)
    add(Kind::kNames, folder, fmt::to_string(fmt::join(names, "/")));
}

Observations::Change Observations::renew(const std::vector<std::string>& skipped_prefixes) {
  Change change = Change::kNone;
  for (auto& [question, answer] : items_) {
    const std::string_view subject = question.subject;
    if (std::ranges::any_of(skipped_prefixes, [&](std::string_view prefix) { return subject.starts_with(prefix); }))
      continue;
    const uint64_t stamp = stamp_of(question);
    if (stamp != 0 && stamp == answer.stamp) continue;
    if (std::exchange(answer.stamp, stamp) != stamp) change = std::max(change, Change::kTimes);
    if (const std::string before = std::exchange(answer.seen, look_at(question)); before != answer.seen)
      change = Change::kContents;
  }
  return change;
}

bool Observations::has_changed_since(int64_t time_ns) const {
  // A time in the future is that of a file server's clock, and not of a change.
  const auto is_new = [&](const fs::path& path) {
    const int64_t changed_ns = changed_at_ns(path);
    return changed_ns > time_ns && changed_ns <= now_ns();
  };
  return std::ranges::any_of(items_, [&](const auto& item) {
    const fs::path subject = base_ / item.first.subject;
    if (item.first.kind == Kind::kFile) return is_new(subject);
    return item.first.kind == Kind::kNames && is_new(subject) &&
           std::ranges::any_of(split(item.first.names, '/'), [&](std::string_view name) {
             return type_of(subject / name) == 'f' && is_new(subject / name);
           });
  });
}

std::string Observations::digest() const {
  std::string all;
  for (const auto& [question, answer] : items_) all += question.subject + question.names + answer.seen + '\0';
  return digest_of(all);
}

std::string Observations::to_text() const {
  std::string text;
  for (const auto& [question, answer] : items_)
    text += fmt::format("{1}{2}{0}{3}{0}{4}{0}{5}{0}", '\0', static_cast<char>(question.kind), question.subject,
                        question.names, answer.stamp, answer.seen);
  return text;
}

Observations Observations::parse(std::string_view text, const fs::path& base) {
  const std::vector<std::string_view> fields = split(text, '\0');
  Observations parsed(base);
  for (size_t i = 0; i + kFieldCount <= fields.size(); i += kFieldCount) {
    parsed.items_.emplace_hint(
        parsed.items_.end(),
        Question{static_cast<Kind>(fields[i][0]), std::string(fields[i].substr(1)), std::string(fields[i + 1])},
        Answer{parse_number<uint64_t>(fields[i + 2]).value_or(0), std::string(fields[i + 3])});
  }
  return parsed;
}

void Places::add(fs::path folder, const fs::path& relative_path) {
  if (relative_path.is_absolute()) folder = "/";
  const fs::path parts = relative_path.relative_path();
  for (auto part = parts.begin(); part != parts.end(); folder /= *part++) {
    if (std::next(part) == parts.end() || std::next(part)->empty() || type_of(below(base, folder / *part)) != 'd') {
      names_by_folder[folder].insert(*part);
      return;
    }
  }
}

}  // namespace belay::cache
