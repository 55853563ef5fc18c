#include "output_files.h"

#include "report/drawings.h"

namespace belay::app {

Status deliver(const std::string& file, const std::string& text) {
  if (file == "-") {
    fmt::print("{}", text);
    return {};
  }
  if (const fs::path folder = fs::path(file).parent_path(); !folder.empty()) BELAY_TRY(make_directory(folder));
  return write_file(file, {text});
}

Status check_files(std::vector<cases::Destination> destinations, const fs::path& save_directory,
                   const std::function<std::vector<fs::path>()>& files_read) {
  std::erase_if(destinations, std::not_fn(&cases::Destination::names_file));
  bool any_exists = false;
  for (const auto& [path, option, is_binary] : destinations) {
    std::error_code ignored;
    const fs::path file = cases::resolved(path);
    const fs::path saved = save_directory.empty() ? fs::path() : cases::resolved(save_directory);
    if (file == saved || (file.parent_path() == saved && file.extension() == ".npy"))
      return error("{} and --save could both write {}", option, path.string());
    if (!fs::is_regular_file(file, ignored)) continue;
    any_exists = true;
    if (fs::equivalent(file, "/dev/stdout", ignored) || fs::equivalent(file, "/dev/stderr", ignored))
      return error("{} would replace {}, which takes what this command prints", option, path.string());
  }
  return cases::check_destinations(destinations, any_exists ? files_read() : std::vector<fs::path>());
}

std::vector<cases::Destination> PictureFiles::destinations() const {
  return {{html, to_string(Option{"html"})}, {trace, to_string(Option{"trace"})}};
}

Status PictureFiles::ask_for(cases::Request& request) const {
  if (html == "-" || trace == "-")
    return error("{} and {} need a file, not standard output", Option{"html"}, Option{"trace"});
  // The cores and the tiles of a mismatch come from the trace.
  if (!html.empty() && !request.timing && request.ranks == 0)
    request.timing = {.wants_advice = false, .is_only_drawn = true};
  if (request.timing) request.timing->wants_pictures = !html.empty() || !trace.empty();
  return {};
}

Status PictureFiles::write(const report::Report& report, const std::string& command_line) const {
  if (!html.empty()) BELAY_TRY(deliver(html, BELAY_TRY(to_html(report, command_line))));
  if (!trace.empty()) BELAY_TRY(deliver(trace, to_trace_events(report)));
  return {};
}

}  // namespace belay::app
