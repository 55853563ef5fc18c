// `belay new`.
#pragma once

#include <CLI/CLI.hpp>

#include "scaffold/new_project.h"

namespace belay::app {

class NewCommand {
 public:
  explicit NewCommand(CLI::App& parent);
  NewCommand(const NewCommand&) = delete;

  bool was_chosen() const { return command_->parsed(); }
  int execute() const;

 private:
  CLI::App* command_;
  runner::NewProjectRequest request_;
  std::string name_;
  std::string prototype_file_;
  bool json_ = false;
};

}  // namespace belay::app
