#include "cases/destinations.h"

#include <algorithm>

#include "base/partial_file.h"
#include "base/text.h"
#include "cases/case_search.h"

namespace belay::cases {
namespace {

struct Kind {
  std::string_view endings;  // in lower case, with a space between them
  std::string_view description;
  bool is_data = false;
};

constexpr Kind kKinds[] = {
    {".asc .c .cc .cce .cpp .cxx .h .hh .hpp .hxx .inc .inl .py .sh", "a source file"},
    {"cmakelists.txt presets.json .cmake makefile .ini .toml", "a build file"},
    {".suppressions", "a suppression file"},
    {".csv .md .yaml .yml", "a file of another kind"},
    {".npy .bin", "a file of tensor values", true},
};

// Why an existing file must stay; empty if it need not.
std::string_view worth_of(const Destination& destination, const fs::path& file) {
  const std::string name = lower_case(file.filename().string());
  for (const Kind& kind : kKinds) {
    if (kind.is_data && destination.is_binary) continue;
    if (std::ranges::any_of(split(kind.endings, ' '), [&](std::string_view ending) { return name.ends_with(ending); }))
      return kind.description;
  }
  return !destination.is_binary && describes_tensors(file) ? "a case file" : "";
}

}  // namespace

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  // The first step settles a ".." after a folder that is not there yet, which may uncover links.
  const fs::path whole = fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  return fs::weakly_canonical(behind_links(whole), ignored);
}

Status check_destinations(const std::vector<Destination>& destinations, const std::vector<fs::path>& inputs) {
  std::map<fs::path, const Destination*> taken;
  for (const Destination& destination : destinations) {
    std::error_code ignored;
    // Standard output, /dev/null and their like lose nothing.
    if (!destination.names_file() || fs::is_other(destination.path, ignored)) continue;
    const fs::path file = resolved(destination.path);
    const std::string shown = destination.path.string();
    if (const auto [first, is_new] = taken.emplace(file, &destination); !is_new)
      return error("{} and {} would both write {}", first->second->option, destination.option, shown);
    if (!fs::is_regular_file(file, ignored)) continue;
    if (std::ranges::any_of(inputs, [&](const fs::path& input) { return fs::equivalent(input, file, ignored); }))
      return error("{} would replace {}, which this command reads; choose another place", destination.option, shown);
    if (const std::string_view worth = worth_of(destination, file); !worth.empty())
      return error("{} would replace {}, which is {}; choose another name", destination.option, shown, worth);
  }
  return {};
}

std::vector<fs::path> files_named_in(std::string_view text) {
  std::vector<fs::path> files;
  const auto add = [&](std::string_view name) {
    if (std::error_code ignored; fs::is_regular_file(trim(name), ignored)) files.emplace_back(trim(name));
  };
  add(text);
  if (const auto call = parse_script_call(text)) return files_named_in(call->file);
  for (size_t at = 0; (at = text.find_first_of("=:", at)) != std::string_view::npos;) add(text.substr(++at));
  for (const char quote : {'\'', '"'}) std::ranges::for_each(split(text, quote), add);
  return files;
}

std::vector<fs::path> files_read_by(const Request& request) {
  std::vector<fs::path> files = request.policy.named_files;
  files.insert(files.end(), {request.policy.file_to_write, request.replay.data_file});
  for (const TensorSpec& input : request.inputs) files.push_back(input.file);
  for (const auto* list : {&request.expectations, &request.values}) {
    for (const Expected& each : *list) std::ranges::copy(files_named_in(each.text), std::back_inserter(files));
  }
  return files;
}

}  // namespace belay::cases
