#include "findings/suppression_file.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>

#include "base/text.h"
#include "findings/finding_text.h"
#include "findings/statements.h"

namespace belay {
namespace {

struct Key {
  std::string_view name;
  std::string Suppression::*member;
  bool is_name;  // so it may stand in quotes, and before a comment
};

// After `rule`, in the order in which they are written.
constexpr Key kKeys[] = {{"op", &Suppression::op, true},
                         {"file", &Suppression::file, true},
                         {"source", &Suppression::source, false},
                         {"tensor", &Suppression::tensor, true},
                         {"message", &Suppression::message, false},
                         {"severity", &Suppression::severity, true},
                         {"reason", &Suppression::reason, false}};

constexpr std::string_view kHeading =
    "# Findings that Belay is to accept. Each entry begins with its rule. Paths begin at this file's folder.\n";

// Web pages and Chinese keyboards give these in place of a space, a colon and a comma.
constexpr std::string_view kWideBlanks[] = {"\xC2\xA0", "\xE3\x80\x80"};
constexpr std::string_view kWideColon = "\xEF\xBC\x9A";
constexpr std::string_view kWideComma = "\xEF\xBC\x8C";

std::string_view trim_wide(std::string_view text) {
  for (size_t before = 0; std::exchange(before, text.size()) != text.size();) {
    text = trim(text);
    for (const std::string_view blank : kWideBlanks) {
      if (text.starts_with(blank)) text.remove_prefix(blank.size());
      if (text.ends_with(blank)) text.remove_suffix(blank.size());
    }
  }
  return text;
}

std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() >= 2 && (text[0] == '"' || text[0] == '\'') && text.back() == text[0];
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

// Names may have a comment after them. Code and sentences may hold a # of their own.
std::string_view name_in(std::string_view value) {
  const size_t closing = value.starts_with('"') ? value.find('"', 1) : 0;
  const size_t comment = std::min(value.find(" #", closing), value.find("\t#", closing));
  return unquoted(trim_wide(value.substr(0, comment)));
}

std::vector<std::string> names_in(std::string_view value) {
  const std::string list = replaced(std::string(unbracketed(name_in(value))), kWideComma, ",");
  std::vector<std::string> names;
  for (const std::string_view name : split(list, ',')) names.emplace_back(unquoted(trim_wide(name)));
  return names;
}

class Parser {
 public:
  explicit Parser(const fs::path& path) : shown_(path.string()), file_{place_of_suppression_file(path)} {}

  Result<SuppressionFile> parse(std::string_view text) && {
    if (text.find('\0') != std::string_view::npos)
      return error("{} holds zero bytes, as UTF-16 does; save it as UTF-8", shown_);
    for (const std::string& line : lines_of(text)) {
      ++line_;
      if (const Status read = read_line(trim_wide(line)); !read) return at(line_, read.failure());
    }
    for (Suppression& entry : file_.entries) {
      if (const Status whole = complete(entry); !whole) return at(entry.line, whole.failure());
    }
    return std::move(file_);
  }

 private:
  Error at(int line, const Error& failure) const { return failure.within(fmt::format("{}:{}: ", shown_, line)); }

  Status read_line(std::string_view line) {
    if (line.empty() || line.starts_with('#')) return {};
    const size_t colon = std::min(line.find(':'), line.find(kWideColon));
    if (colon == std::string_view::npos)
      return error("this line is not `KEY: VALUE`; a value takes one line, and a comment begins with #");
    const std::string key = lower_case(trim_wide(line.substr(0, colon)));
    const std::string_view value = trim_wide(line.substr(colon + (line[colon] == ':' ? 1 : kWideColon.size())));
    const auto* level = std::ranges::find(kRuleLevels, key, [](RuleLevel each) { return name_of(each); });
    const auto* known = std::ranges::find(kKeys, key, &Key::name);
    if (key != "rule" && level == kRuleLevels.end() && known == std::end(kKeys)) {
      return error("unknown key '{:.40}'; choose from: rule, {}, {}", key, fmt::join(mapped(kKeys, &Key::name), ", "),
                   fmt::join(mapped(kRuleLevels, [](RuleLevel each) { return name_of(each); }), ", "));
    }
    if (name_in(value).empty()) return error("{} has no value", key);
    if (known != std::end(kKeys)) return set(*known, known->is_name ? name_in(value) : value);
    is_in_entry_ = key == "rule";
    if (!is_in_entry_) return choose_level(file_.levels, names_in(value), {*level, file_.path, line_});
    const Rule rule = BELAY_TRY(rule_named(name_in(value)));
    file_.entries.push_back({.rule = rule, .line = line_});
    return {};
  }

  Status set(const Key& key, std::string_view value) {
    if (!is_in_entry_) return error("{} is outside an entry; an entry begins with `rule:`", key.name);
    std::string& member = file_.entries.back().*key.member;
    if (!member.empty() && key.member != &Suppression::reason) {
      return error("the entry of line {} has a second {}; each entry begins with `rule:`", file_.entries.back().line,
                   key.name);
    }
    member += fmt::format("{}{}", member.empty() ? "" : " ", value);
    if (key.member != &Suppression::severity) return {};
    member = lower_case(member);
    if (member == "warning" || member == "error") return {};
    return error("the severity is '{:.40}'; choose from: warning, error", value);
  }

  static Status complete(Suppression& entry) {
    if (entry.file.empty() && entry.tensor.empty() && entry.message.empty()) {
      return error(
          "this entry needs a file, a tensor or a message; to turn the rule off everywhere, write `ignore: {}`",
          name_of(entry.rule));
    }
    if (entry.reason.empty()) return error("this entry has no reason; add a line `reason: ...`");
    entry.pattern = pattern_of(entry.source);
    if (!entry.source.empty() && entry.pattern.empty()) return error("the source of this entry has no code");
    if (entry.severity == "error") entry.severity.clear();
    std::ranges::replace(entry.file, '\\', '/');
    return {};
  }

  std::string shown_;
  SuppressionFile file_;
  int line_ = 0;
  bool is_in_entry_ = false;
};

Result<std::string> text_of(const fs::path& path) {
  if (BELAY_TRY(file_bytes(path)) > kMaxSuppressionFileBytes)
    return error("{} is past the limit of 1 MiB for a suppression file", path.string());
  return read_file(path);
}

std::string to_text(const Suppression& entry) {
  std::string text = fmt::format("\nrule: {}\n", name_of(entry.rule));
  for (const Key& key : kKeys) {
    std::string value = entry.*key.member;
    std::ranges::replace_if(
        value, [](char c) { return c == '\n' || c == '\r'; }, ' ');
    if (key.is_name && name_in(value) != value) value = fmt::format("\"{}\"", value);
    if (!value.empty()) text += fmt::format("{}: {}\n", key.name, value);
  }
  return text;
}

// The file itself is replaced at each write, so it cannot hold the lock. Where locks do not work, one writer still can.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    while (flock(descriptor_, LOCK_EX) != 0 && errno == EINTR) continue;
  }
  FolderLock(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

fs::path place_of_suppression_file(const fs::path& path) {
  std::error_code ignored;
  return real_path(fs::absolute(path, ignored).parent_path()) / path.filename();
}

Result<SuppressionFile> read_suppression_file(const fs::path& path) {
  return Parser(path).parse(BELAY_TRY(text_of(path)));
}

bool includes(const Suppression& one, const Suppression& other) {
  const auto identity = [](const Suppression& entry) {
    return std::tie(entry.rule, entry.op, entry.file, entry.pattern, entry.tensor, entry.message);
  };
  return identity(one) == identity(other) && (one.severity.empty() || !other.severity.empty());
}

Result<size_t> append_suppressions(const fs::path& path, std::vector<Suppression> entries) {
  const fs::path folder = place_of_suppression_file(path).parent_path();
  BELAY_TRY(make_directory(folder));
  const FolderLock lock(folder);
  std::error_code ignored;
  const bool exists = fs::exists(path, ignored);
  const std::string before = exists ? BELAY_TRY(text_of(path)) : std::string(kHeading);
  std::vector<Suppression> held = BELAY_TRY(Parser(path).parse(before)).entries;
  const size_t count_before = held.size();

  // So that the same findings give the same file, in whatever order the cases have ended.
  std::ranges::sort(entries, {}, [](const Suppression& entry) {
    return std::tie(entry.op, entry.file, entry.line, entry.rule, entry.tensor, entry.message, entry.severity);
  });
  std::string added = before.empty() || before.ends_with('\n') ? "" : "\n";
  for (const Suppression& entry : entries) {
    if (std::ranges::none_of(held, [&](const Suppression& other) { return includes(other, entry); }))
      added += to_text(held.emplace_back(entry));
  }
  if (exists && held.size() == count_before) return size_t{0};
  if (before.find("\r\n") != std::string::npos) added = replaced(added, "\n", "\r\n");
  if (before.size() + added.size() > kMaxSuppressionFileBytes)
    return error("the new entries would take {} past the limit of 1 MiB for a suppression file", path.string());
  BELAY_TRY(Parser(path).parse(before + added));
  BELAY_TRY(write_file(path, {before, added}));
  return held.size() - count_before;
}

}  // namespace belay
